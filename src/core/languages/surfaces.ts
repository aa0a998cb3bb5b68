// How programs declare a route or a flag, and read the environment. These hold in every language.
import { anyOf } from './language.ts';

interface Surface {
  readonly kind: string;
  readonly pattern: RegExp;
  /** Makes the name from the pattern's groups that matched. */
  readonly spell: (groups: readonly string[]) => string;
}

const everywhere = (...patterns: RegExp[]): RegExp => new RegExp(anyOf(...patterns), 'g');

export const SURFACES: readonly Surface[] = [
  {
    kind: 'route',
    pattern: everywhere(
      /(?:\b(?:app|api|bp|mux|server|fastify|[rge]|\w*(?:[rR]outer|[rR]outes|[gG]roup|[bB]lueprint))\.|Route::|^\s*\.(?=route))(?:Map)?(get|post|put|patch|delete|route|Get|Post|Put|Patch|Delete|GET|POST|PUT|PATCH|DELETE|Handle(?:Func)?)\(\s*["']((?:[A-Z]+ )?\/[^"']*)["'](?:\s*,|\)\s*$)/,
      /(?:@|\[Http|#\[)(Get|Post|Put|Patch|Delete|Request|get|post|put|delete)(?:Mapping)?\((?:(?:value|path) ?= ?)?["']([^"']+)["']/,
    ),
    spell: ([verb = '', path = '']) =>
      /^(?:route|Handle|Request)/.test(verb) ? path : `${verb.toUpperCase()} ${path}`,
  },
  {
    kind: 'flag',
    pattern: everywhere(
      /\b(?:add_argument|(?:add_?|required|make_)?[oO]ption)\(\s*(?:["']-\w["'], *)?["'](?:-\w, )?--([\w-]+)/,
      /\b(?:p?flag|[fF]lags(?:\(\))?|\w+Flags\(\))\.(?!Get|Set|Look|Mark|Changed)\w+\((?:&[\w.]+, )?"([\w-]+)",/,
      /#\[(?:arg|clap)\(.*\blong ?= ?"([\w-]+)"/,
    ),
    spell: ([name]) => `--${name}`,
  },
  {
    kind: 'flag',
    // Clap names a flag after the field below it.
    pattern: everywhere(/#\[(?:arg|clap)\((?:.*, )?long(?:,.*)?\)\](?:pub\S* )?(\w+):/),
    spell: ([name = '']) => `--${name.replaceAll('_', '-')}`,
  },
  {
    kind: 'environment variable',
    pattern: everywhere(
      /(?:[gG]etenv|LookupEnv|\benv(?:iron)?(?:\.get)?|env::var(?:_os)?|GetEnvironmentVariable|\bENV(?:\.fetch)?|get_env)[([]\s*["']([A-Z][A-Z\d_]+)["']/,
      /(?:process\.env\.|import\.meta\.env\.|\$env:)([A-Z][A-Z\d_]+)\b/,
    ),
    spell: ([name = '']) => name,
  },
];

/** A quick test of a line, which every match passes. */
export const MAY_BE_SURFACE =
  /env|flag|option|argument|["'](?:\w+ )?\/|^\s*(?:@|#?\[)|(?:get|post|put|patch|delete|route|func)\(\s*$/i;
