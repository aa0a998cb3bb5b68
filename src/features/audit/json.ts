export * from './view/text.ts';
