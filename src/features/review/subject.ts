export * from './ledgers.ts';
