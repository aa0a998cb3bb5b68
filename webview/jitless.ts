// This must be imported before any schema is built: zod would otherwise probe for eval, which the page forbids.
import * as z from 'zod';

z.config({ jitless: true });
