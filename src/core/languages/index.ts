import { bash } from './bash.ts';
import { component } from './components.ts';
import { cpp } from './cpp.ts';
import { csharp } from './csharp.ts';
import { dart } from './dart.ts';
import { elixir } from './elixir.ts';
import { go } from './go.ts';
import { java } from './java.ts';
import { kotlin } from './kotlin.ts';
import type { Language } from './language.ts';
import { objectiveC } from './objective-c.ts';
import { php } from './php.ts';
import { powershell } from './powershell.ts';
import { python } from './python.ts';
import { ruby } from './ruby.ts';
import { rust } from './rust.ts';
import { scala } from './scala.ts';
import { sql } from './sql.ts';
import { swift } from './swift.ts';
import { javascript, tsx, typescript } from './typescript.ts';

export const LANGUAGES = [
  ...[typescript, tsx, javascript, component, python, go, rust, java, kotlin, scala, cpp, objectiveC, swift, csharp],
  ...[php, ruby, elixir, dart, bash, powershell, sql],
];

export function detectLanguage(path: string): Language | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return LANGUAGES.find((language) => language.files.test(name));
}
