export * from './visits.ts';
