// The licences of all that is bundled, taken from the installed packages.
import fs from 'node:fs';
import path from 'node:path';
import { root } from './lib/project.mjs';

/** @vscode/tree-sitter-wasm holds these compiled, without their notices. All are under the MIT licence. */
const COMPILED = {
  'tree-sitter': '2018-2024 Max Brunsfeld',
  'tree-sitter-bash': '2017 Max Brunsfeld',
  'tree-sitter-c-sharp': '2014-2023 Max Brunsfeld, Damien Guard, Amaan Qureshi, and contributors',
  'tree-sitter-cpp': '2014 Max Brunsfeld',
  'tree-sitter-go': '2014 Max Brunsfeld',
  'tree-sitter-java': '2017 Ayman Nadeem',
  'tree-sitter-javascript': '2014 Max Brunsfeld',
  'tree-sitter-php': '2017 Josh Vera, GitHub; 2019 Max Brunsfeld, Amaan Qureshi, Christian Frøystad, Caleb White',
  'tree-sitter-python': '2016 Max Brunsfeld',
  'tree-sitter-ruby': '2016 Rob Rix',
  'tree-sitter-rust': '2017 Maxim Sokolov',
  'tree-sitter-typescript': '2017 Max Brunsfeld',
};
const RULE = `\n\n${'-'.repeat(80)}\n\n`;

/** `inputs` are the files that went into the bundles. */
export function noticesFor(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const packages = [...folders].sort().map((folder) => noticeOf(path.resolve(root, folder)));
  return `${['Abridge bundles the software below.', ...packages, compiledNotice()].join(RULE)}\n`;
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const files = fs.readdirSync(folder).filter((file) => /^(?:licen[cs]e|notice|copying|thirdpartynotice)/i.test(file));
  const texts = files.map((file) => fs.readFileSync(path.join(folder, file), 'utf8').trim());
  const holder = author?.name ?? author ?? `the authors of ${name}`;
  const own = texts.length > 0 ? texts : [`Copyright (c) ${holder}`, standardTerms(license, name)];
  return [`${name} ${version} (${license})`, ...own].join('\n\n');
}

function compiledNotice() {
  const holders = Object.entries(COMPILED).map(([name, holder]) => `${name}: Copyright (c) ${holder}`);
  return ['Tree-sitter and its grammars (MIT)', holders.join('\n'), standardTerms('MIT')].join('\n\n');
}

function standardTerms(license, name) {
  const file = { MIT: 'LICENSE', ISC: 'node_modules/picocolors/LICENSE' }[license];
  if (!file) throw new Error(`${name} has no licence text to pass on.`);
  const text = fs.readFileSync(path.join(root, file), 'utf8');
  return text.slice(text.indexOf('Permission ')).trim();
}
