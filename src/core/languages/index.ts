import { bash } from './bash.ts';
import { cpp } from './cpp.ts';
import { csharp } from './csharp.ts';
import { go } from './go.ts';
import { java } from './java.ts';
import type { Language } from './language.ts';
import { php } from './php.ts';
import { python } from './python.ts';
import { ruby } from './ruby.ts';
import { rust } from './rust.ts';
import { javascript, tsx, typescript } from './typescript.ts';

export const LANGUAGES = [typescript, tsx, javascript, python, go, rust, java, cpp, csharp, php, ruby, bash];

export function detectLanguage(path: string): Language | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return LANGUAGES.find((language) => language.files.test(name));
}
