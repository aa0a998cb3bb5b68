import * as vscode from 'vscode';

export type StyleName =
  | 'added'
  | 'removed'
  | 'addedWords'
  | 'removedWords'
  | 'file'
  | 'quiet'
  | 'divider'
  | 'gone'
  | 'goneText'
  | 'marker'
  | 'markerText'
  | 'expanded'
  | 'unseen'
  | 'numbers'
  | 'hint'
  | 'odd'
  | 'example'
  | 'read'
  | 'progress';
export type Styles = Readonly<Record<StyleName, vscode.TextEditorDecorationType>>;

function styleTable(): Record<StyleName, vscode.DecorationRenderOptions> {
  const colour = (id: string): vscode.ThemeColor => new vscode.ThemeColor(id);
  const quiet = colour('abridge.quietForeground');
  const line = (options: vscode.DecorationRenderOptions): vscode.DecorationRenderOptions => ({
    isWholeLine: true,
    ...options,
  });
  const words = (kind: string): vscode.DecorationRenderOptions => ({
    backgroundColor: colour(`diffEditor.${kind}TextBackground`),
    borderRadius: '2px',
    // High-contrast themes have a border and no background.
    outlineColor: colour(`diffEditor.${kind}TextBorder`),
    outlineStyle: 'dashed',
    outlineWidth: '1px',
  });
  return {
    added: line({ backgroundColor: colour('abridge.addedBackground') }),
    removed: line({ backgroundColor: colour('abridge.removedBackground') }),
    addedWords: words('inserted'),
    removedWords: words('removed'),
    file: line({
      backgroundColor: colour('abridge.headingBackground'),
      borderColor: colour('abridge.headingBorder'),
      borderStyle: 'solid',
      borderWidth: '1px 0',
    }),
    quiet: { color: quiet },
    divider: line({
      color: quiet,
      fontWeight: 'bold',
      borderColor: quiet,
      borderStyle: 'solid',
      borderWidth: '0 0 1px',
    }),
    gone: line({
      color: colour('editor.foreground'),
      backgroundColor: colour('abridge.goneBackground'),
      borderColor: colour('editorWarning.foreground'),
      borderStyle: 'solid',
      borderWidth: '0 0 0 3px',
    }),
    goneText: { fontWeight: 'bold' },
    marker: line({ backgroundColor: colour('abridge.omissionBackground') }),
    markerText: { color: colour('abridge.omissionForeground'), cursor: 'pointer' },
    expanded: line({
      borderColor: colour('abridge.omissionForeground'),
      borderStyle: 'solid',
      borderWidth: '0 0 0 2px',
    }),
    unseen: { color: colour('editorWarning.foreground'), outline: '1px solid', fontWeight: 'bold' },
    numbers: { before: { color: colour('editorLineNumber.foreground'), fontStyle: 'normal', fontWeight: 'normal' } },
    odd: { after: { color: colour('editorWarning.foreground'), margin: '0 0 0 3ch' } },
    example: { after: { color: colour('abridge.omissionForeground'), fontStyle: 'italic', margin: '0 0 0 3ch' } },
    read: { opacity: '0.6' },
    progress: { after: { color: colour('testing.iconPassed'), fontWeight: 'normal', margin: '0 0 0 3ch' } },
    hint: { after: { color: quiet, fontStyle: 'italic', margin: '0 0 0 3ch' } },
  };
}

export function createStyles(): Styles {
  const entries = Object.entries(styleTable()).map(([name, options]) => [
    name,
    vscode.window.createTextEditorDecorationType({
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
      ...options,
    }),
  ]);
  return Object.fromEntries(entries) as Styles;
}
