export { findLocalTranscripts } from './find.ts';
export { mergeSessions } from './merge.ts';
export { readTranscriptFile } from './transcript-file.ts';
export { readTranscript } from './transcript.ts';
