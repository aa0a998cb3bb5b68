export * from './history-objects.ts';
