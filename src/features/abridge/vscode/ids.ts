// The names that package.json gives.
export const SCHEME = 'abridge';
export const TEXT_SCHEME = 'abridge-text';
export const TREE_VIEW = 'abridge.inventory';
export const PANEL_VIEW = 'abridge.review';
