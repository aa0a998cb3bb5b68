// The tools as package.json must list them for the editor. `npm run manifest` writes that list.
import { jsonSchemaOf, type Tool } from './tool.ts';

export function editorToolName({ name }: Tool): string {
  return `abridge_${name}`;
}

export function toContribution(tool: Tool): object {
  return {
    name: editorToolName(tool),
    toolReferenceName: editorToolName(tool),
    displayName: `Abridge: ${tool.title}`,
    modelDescription: tool.description,
    canBeReferencedInPrompt: true,
    inputSchema: jsonSchemaOf(tool.input),
  };
}
