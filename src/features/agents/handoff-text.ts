export * from './handoff.ts';
