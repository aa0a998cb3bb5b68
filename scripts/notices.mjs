// The licences of all that is bundled, taken from the installed packages.
import fs from 'node:fs';
import path from 'node:path';
import { root } from './lib/project.mjs';

/** The grammars come compiled, without their notices. These are under the MIT licence. */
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
  'tree-sitter-css': 'Max Brunsfeld',
  'tree-sitter-dart': '2020-2022 UserNobody14 and others',
  'tree-sitter-html': '2014 Max Brunsfeld',
  'tree-sitter-json': '2014 Max Brunsfeld',
  'tree-sitter-kotlin': 'fwcd',
  'tree-sitter-objc': '2023 Amaan Qureshi',
  'tree-sitter-scala': '2018 Max Brunsfeld and GitHub',
  'tree-sitter-sql': 'Derek Stride',
  'tree-sitter-swift': 'Alex Pinkus',
  'tree-sitter-toml': 'Ika',
  'tree-sitter-yaml': '2019-2021 Ika; 2024 tree-sitter-grammars contributors',
  ...Object.fromEntries(['astro', 'powershell', 'svelte', 'vue'].map((name) => [`tree-sitter-${name}`, 'its authors'])),
};
const COMPILED_UNDER_APACHE = ['tree-sitter-elixir', 'tree-sitter-hcl'];
const RULE = `\n\n${'-'.repeat(80)}\n\n`;

/** `inputs` are the files that went into the bundles. */
export function noticesFor(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const packages = [...folders].sort().map((folder) => noticeOf(path.resolve(root, folder)));
  return `${['Abridge bundles the software below.', ...packages, compiledNotice(), apacheNotice()].join(RULE)}\n`;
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

function apacheNotice() {
  const terms = fs.readFileSync(path.join(root, 'node_modules/typescript/LICENSE.txt'), 'utf8').trim();
  return [`${COMPILED_UNDER_APACHE.join(', ')} (Apache-2.0)`, terms].join('\n\n');
}

function standardTerms(license, name) {
  const file = { MIT: 'LICENSE', ISC: 'node_modules/picocolors/LICENSE' }[license];
  if (!file) throw new Error(`${name} has no licence text to pass on.`);
  const text = fs.readFileSync(path.join(root, file), 'utf8');
  return text.slice(text.indexOf('Permission ')).trim();
}
