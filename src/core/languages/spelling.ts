// Spellings of everyday constructs that many languages share. These hold in every language, also in one that has no table.

/** At a unit's own indentation, a line that starts like this goes on with the unit. */
export const CONTINUES_BLOCK =
  /^(?:\{|<\/|\/?>|(?:else|elif|elsif|elseif|except|finally|catch|rescue|ensure|end|fi|done|esac|then|do|where)\b(?![ ]?[=.]))/;
export const DECORATOR = /^(?:@[\w.]+(?:\(|$| @)|#\[|\[[A-Z][\w.]*(?:\(.*\))?(?:, .*)?\]$)/;
export const BRANCH = /^(?:\} ?)?(?:if|else|elif|elsif|unless|switch|case|match|catch|except|rescue|while)\b/;
export const CATCHES = /^(?:\} ?)?(?:catch|except|rescue)\b|\bsuppress\(|\.catch\(/;
export const GUARD = /^\s*(?:if|unless|guard)\b/;
export const LEAVES = /(?:^|[):{] )(?:return|throw|raise|continue|panic!?|bail!|abort|exit)\b/;
/** A handler that does nothing, on one line. */
export const SWALLOWS =
  /\bcatch ?(?:\([^()]*\))? ?\{ ?\}|\.catch\(\(\w*\) => (?:\{ ?\}|undefined|null)\)|^except(?: Exception)?: pass$|\brescue nil$|^_ = err$/;
export const STUB =
  /\b(?:todo|unimplemented)!\(|\bTODO\(|^\s*(?:raise|throw|panic)\b.*(?:NotImplemented|[nN]ot (?:yet )?implemented)/;
export const LOOP = /^(?:for|foreach)\b|\.(?:forEach|each|map|for_each)\b/;

/** A line that governs those below it without enclosing them. */
export const SECTION =
  /^\s*(?:(?:private|protected|public|module_function):?\s*(?:#.*|\/\/.*)?$|# ?(?:if|else|elif|endif)|\/\/(?:go:| \+)build |#!\[|(?:package|namespace) [\w.\\]+|['"]use \w+)/;
export const NAMES_ITS_FILE =
  /\b(?:__(?:file|name|module|package)__|__filename|import\.meta|module|globals|super::|self::)/i;
/** Opens or closes a block comment that no lexicon knows. */
export const BLOCK_COMMENT_WORD = /^=(?:begin|end)\b/;

// The rest are for languages with no table.
export const ANY_IMPORT = /^\s*(?:@?import|#import|#include|using|use|require|open|alias) +\S+(?: as \w+)?;?\s*$/;
/** Captures the module, its last part and an alias. */
export const DOTTED_IMPORT = /^\s*(?:import|use|alias) +((?:\w+(?:\.|::))+(\w+))(?: as (\w+))?;?\s*$/;
export const ANY_DECLARATION =
  /^\s*(?:\w+ ){0,4}(?:class|interface|struct|enum|trait|protocol|object|type|typealias|data|message|service|model|module|defmodule|fun|func|fn|def|function) +(?:\w+\.)*(\w+)/;
