// Notebooks as Jupyter saves them.
export const cell = (lines, fields = {}) => ({
  cell_type: 'code',
  execution_count: 1,
  metadata: {},
  outputs: [],
  source: lines.map((line, index) => (index < lines.length - 1 ? `${line}\n` : line)),
  ...fields,
});

export const picture = (seed, size = 2000) => ({
  data: { 'image/png': `iVBOR${String(seed).repeat(size)}`, 'text/plain': ['<Figure>'] },
  metadata: {},
  output_type: 'display_data',
});

export const notebook = (cells) =>
  `${JSON.stringify({ cells, metadata: { kernelspec: { name: 'python3' } }, nbformat: 4, nbformat_minor: 4 }, null, 1)}\n`;
