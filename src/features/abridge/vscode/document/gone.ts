export * from './reading-document.ts';
