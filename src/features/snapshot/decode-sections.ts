// Shows files that are not UTF-8 as text. The encoding is a byte order mark's or a declared one, and never a guess.
import { isAscii, isUtf8 } from 'node:buffer';
import fs from 'node:fs/promises';
import path from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import * as z from 'zod';
import { mapInBatches } from '../../core/common/async.ts';
import { isRegularFile, sidePath, SIDES, type DiffFile, type Side } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { quote } from '../../core/diff/paths.ts';
import { decodeSavedFile, decodeText, encodeText } from '../../core/diff/text.ts';
import { attributeReader, foldersAbove } from '../../core/fold/attributes.ts';
import { detectLanguage } from '../../core/languages/index.ts';
import { isImagePath } from '../../core/languages/paths.ts';
import {
  DIFF_OPTIONS,
  readBlobs,
  withNeutralGit,
  type NeutralGit,
  type ObjectSource,
  type Trees,
} from '../../platform/git/objects.ts';
import { MAX_PARALLEL_CALLS, type GitHost } from '../../platform/git/run.ts';
import { withTempFolder } from '../../platform/store/content-store.ts';
import { toUtf8 } from './encodings.ts';
import { splitSections } from './similarity.ts';

interface Decoded {
  /** Undefined for UTF-8. */
  readonly encoding: string | undefined;
  readonly bytes: Buffer;
}

const SETTINGS = '.vscode/settings.json';
const LIMITS = { eachBytes: 8 * 2 ** 20, totalBytes: 64 * 2 ** 20 };
const BYTE_ORDER_MARKS: Readonly<Record<string, string>> = { fffe: 'UTF-16LE', feff: 'UTF-16BE' };
/** These need no decoding, or are not encodings of text although iconv-lite knows them. */
const NOT_A_CHARSET = /^(?:hex|base64|binary|utf-?[78].*|cesu.*)$/i;
const settingsSchema = z.record(z.string(), z.unknown()).catch({});

/** An ignored settings file is in neither tree. Returns undefined unless it mentions an encoding. */
export async function readCheckoutSettings(workTree: string | undefined): Promise<string | undefined> {
  const file = workTree && path.join(workTree, SETTINGS);
  const stats = file && (await fs.stat(file).catch(() => undefined));
  if (!stats || !stats.isFile() || stats.size > LIMITS.eachBytes) return undefined;
  const text = await fs.readFile(file).then(decodeSavedFile, () => '');
  return text.includes('files.encoding') ? text : undefined;
}

/** Rewrites the sections of such files as diffs of their text, with a header line for each side's encoding. */
export async function decodeSections(
  diff: Buffer,
  source: ObjectSource,
  trees: Trees,
  checkoutSettings: string | undefined,
  host: GitHost,
): Promise<Buffer> {
  const mayNeedDecoding = (bytes: Buffer): boolean => bytes.includes('\nBinary files ') || !isUtf8(bytes);
  const sections = mayNeedDecoding(diff) ? splitSections(diff) : [];
  const candidates = sections.flatMap((section, index) => {
    const [file] = mayNeedDecoding(section) ? parseDiff(decodeText(section)).files : [];
    return file && isRegularFile(file) && !isImagePath(file.path) ? { file, index } : [];
  });
  if (candidates.length === 0) return diff;
  const paths = candidates.flatMap(({ file }) => SIDES.map((side) => sidePath(file, side)));
  const folders = [...new Set(paths.flatMap(foldersAbove))];
  const names = SIDES.flatMap((side) => [
    ...[SETTINGS, ...folders.map((folder) => `${folder}.gitattributes`)].map((name) => `${trees[side]}:${name}`),
    ...candidates.flatMap(({ file }) => file[side].blob ?? []),
  ]);
  const { blobs } = await readBlobs(source, host, names, LIMITS);
  const declarers = SIDES.map((side) => createDeclarer(folders, (name) => blobs.get(`${trees[side]}:${name}`)));
  const fromCheckout = createDeclarer([], () => Buffer.from(checkoutSettings ?? ''));

  const decodeSide = (file: DiffFile, side: Side): Promise<Decoded | undefined> => {
    // A change often declares the encoding that a file already had, so the other side's word counts too.
    const inOrder = [...(side === 'old' ? declarers : declarers.toReversed()), fromCheckout];
    const declared = inOrder.map((declare) => declare(sidePath(file, side))).find(Boolean);
    return decodeBlob(file[side].blob ? blobs.get(file[side].blob) : Buffer.alloc(0), declared);
  };
  await withTempFolder('abridge-decode-', (scratch) =>
    // Git would touch an object that it finds elsewhere, so this repository has only the scratch folder.
    withNeutralGit({ ...source, folders: [scratch] }, host, (git) =>
      mapInBatches(candidates, MAX_PARALLEL_CALLS, async ({ file, index }) => {
        const [old, current] = await Promise.all([decodeSide(file, 'old'), decodeSide(file, 'new')]);
        if (!old || !current || !(old.encoding ?? current.encoding)) return;
        sections[index] = await diffDecoded(git, sections[index] as Buffer, file, { old, new: current });
      }),
    ),
  );
  return Buffer.concat(sections);
}

/** The result gives the encoding that one tree's attributes, or else its settings for the editor, declare for a path. */
function createDeclarer(
  folders: readonly string[],
  read: (name: string) => Buffer | undefined,
): (filePath: string) => string | undefined {
  const readText = (name: string): string => decodeSavedFile(read(name) ?? new Uint8Array());
  const files = new Map(folders.map((folder) => [folder, readText(`${folder}.gitattributes`)]));
  const readAttributes = attributeReader(files, ['working-tree-encoding', 'encoding']);
  const settings = settingsSchema.parse(parseJsonc(readText(SETTINGS)));
  return (filePath) => {
    const languages = [path.posix.extname(filePath).slice(1), detectLanguage(filePath)?.grammar.replace('-', '')];
    const scopes = Object.keys(settings).filter((key) => languages.some((id) => key.includes(`[${id}]`)));
    const values = [
      ...readAttributes(filePath).map(([, value]) => value),
      ...[...scopes.map((key) => settingsSchema.parse(settings[key])), settings].map((each) => each['files.encoding']),
    ];
    return values.find((value): value is string => typeof value === 'string' && /^[\w.:-]{1,40}$/.test(value));
  };
}

/** Returns undefined for a blob that is missing, is binary, or is not in the encoding that is declared for it. */
async function decodeBlob(bytes: Buffer | undefined, declared: string | undefined): Promise<Decoded | undefined> {
  if (!bytes) return undefined;
  const charset = declared && !NOT_A_CHARSET.test(declared) ? declared.replace(/-BOM$/i, '') : undefined;
  const encoding = BYTE_ORDER_MARKS[bytes.toString('hex', 0, 2)] ?? charset;
  // ASCII is as much in the declared encoding as it is UTF-8, unless that is one of 16 bits or more.
  const isInBoth = isAscii(bytes) && bytes.length > 0 && !/^u(?:tf|cs)/i.test(encoding ?? '');
  if (isUtf8(bytes) && !bytes.includes(0)) return { encoding: isInBoth ? encoding : undefined, bytes };
  const text = encoding && (await toUtf8(bytes, encoding));
  return text ? { encoding, bytes: text } : undefined;
}

/** The header keeps the ids of the real blobs. */
async function diffDecoded(
  git: NeutralGit,
  section: Buffer,
  file: DiffFile,
  sides: Record<Side, Decoded>,
): Promise<Buffer> {
  const write = async (side: Side): Promise<string> =>
    (await git(['hash-object', '-w', '--stdin'], { input: sides[side].bytes })).toString().trim();
  const output = decodeText(await git(['diff', ...DIFF_OPTIONS, await write('old'), await write('new'), '--']));
  const hunks = output.includes('\n@@ ') ? output.slice(output.indexOf('\n@@ ') + 1) : '';
  const label = (side: Side, prefix: string): string => {
    const name = file[side].blob ? quote(prefix + sidePath(file, side)) : '/dev/null';
    return name.includes(' ') ? `${name}\t` : name;
  };
  const text = decodeText(section);
  const lines = [
    text.slice(0, text.search(/\n(?:--- |Binary files )/)),
    ...SIDES.flatMap((side) => (sides[side].encoding ? `${side} encoding ${sides[side].encoding}` : [])),
    ...(hunks ? [`--- ${label('old', 'a/')}`, `+++ ${label('new', 'b/')}`] : []),
    hunks,
  ];
  return encodeText(lines.join('\n'));
}
