export * from '../ledger/input.ts';
