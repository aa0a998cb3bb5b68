// The names that package.json gives, and that the first bundle needs.
export const SCHEME = 'abridge';
export const TEXT_SCHEME = 'abridge-text';
export const TREE_VIEW = 'abridge.inventory';
export const PANEL_VIEW = 'abridge.review';
export const SHOWN_AUDIT_KEY = 'audit.shown';
