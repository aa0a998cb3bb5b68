export * from '../exports.ts';
