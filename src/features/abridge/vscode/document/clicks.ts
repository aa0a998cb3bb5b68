import * as vscode from 'vscode';
import type { Editors } from './editors.ts';

/** A click on an omission's row expands or collapses it. The editor reports it only as a cursor move. */
export function registerClicks(editors: Editors): vscode.Disposable {
  return vscode.window.onDidChangeTextEditorSelection(({ textEditor, selections, kind }) => {
    const [selection, ...others] = selections;
    if (kind !== vscode.TextEditorSelectionChangeKind.Mouse || !selection?.isEmpty || others.length > 0) return;
    const open = editors.lookUp(textEditor.document);
    const row = open?.rendered.rows[selection.active.line];
    if (!open || row?.kind !== 'marker') return;
    const { entry, gap } = row;
    void editors.setExpanded(open.review, [gap.omission.id], !gap.open).then(() => {
      // Its lines are not where its marker was.
      if (gap.omission.form === 'apart' && !gap.open)
        editors.moveCursor(open.review, { entry, line: gap.rows[0].line });
    });
  });
}
