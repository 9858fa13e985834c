'use strict';
// The link heat map. A view has at most TILES tiles a side. A tile that covers several links shows the worst of them, so
// that one bad link among millions stays in sight. The codes of the cells are those of HeatMapData.java.

const TILES = 96;
const FAILED = 0xffff;

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Uint16Array(await new Response(inflated).arrayBuffer());
}

function worstOfTiles(cells, ranks, { top, left, span }, side) {
  const count = Math.ceil(span / side);
  const tiles = Array.from({ length: count * count }, () => ({ code: 0 }));
  for (let row = 0; row < span; row++) {
    for (let column = 0; column < span; column++) {
      const code = cells[(top + row) * ranks + left + column];
      const tile = tiles[Math.floor(row / side) * count + Math.floor(column / side)];
      if (code > tile.code) Object.assign(tile, { code, src: top + row, dst: left + column });
    }
  }
  return tiles.map((tile, at) => ({ ...tile, x: at % count, y: Math.floor(at / count) })).filter(tile => tile.code);
}

async function showHeatMap(chapter) {
  const several = new Set(page.matrices.map(matrix => matrix.source)).size > 1;
  addChoice(chapter, 'Matrix', page.matrices.map(it => (several ? it.source + ' · ' : '') + it.map.title), load);
  add(chapter, 'button', { onclick: () => zoom(Infinity, 0, 0) }, 'Whole matrix');
  const hint = add(chapter, 'p', { className: 'hint' });
  const chart = addChart(chapter, 'heatmap', 'chart map');
  let map, cells, range, view;

  const side = () => Math.ceil(view.span / TILES);
  const figure = code => map.mb_s_times_ns
    ? digits(map.mb_s_times_ns / Math.exp(code / 1000), 3) + ' MB/s' : digits(Math.exp(code / 1000) / 1000, 3) + ' µs';
  const rankName = rank => `rank ${rank} on ${map.ranks[rank]}`;

  async function load(index) {
    const chosen = page.matrices[index].map;
    [cells, map] = [await unpack(chosen.cells), chosen];
    let [least, most] = [FAILED - 1, 0];
    for (const code of cells) {
      if (code && code < least) least = code;
      if (code > most && code !== FAILED) most = code;
    }
    // The colours span a factor of 1.5 at least, or a healthy matrix would show its noise as faults.
    range = [least, Math.max(most, least + 405)];
    view = { top: 0, left: 0, span: map.ranks.length };
    draw();
  }

  function zoom(factor, src, dst) {
    const ranks = map.ranks.length;
    const span = Math.min(ranks, Math.max(8, Math.round(view.span * factor)));
    const start = centre => Math.max(0, Math.min(ranks - span, centre - Math.floor(span / 2)));
    view = { top: start(src), left: start(dst), span };
    draw();
  }

  function draw() {
    const tiles = worstOfTiles(cells, map.ranks.length, view, side());
    const rankAxis = (name, gap, first, more) => axis(name, gap, { type: 'category', splitLine: { show: false },
      data: Array.from({ length: Math.ceil(view.span / side()) }, (unused, at) => first + at * side()), ...more });
    const layer = wanted => ({ type: 'heatmap', progressive: 0, emphasis: { itemStyle: { borderColor: '#000', borderWidth: 1 } },
      data: tiles.filter(wanted).map(tile => [tile.x, tile.y, tile.code, tile.src, tile.dst]) });
    hint.textContent = (side() > 1 ? `Each tile shows the worst of up to ${side() ** 2} links. ` : '')
      + `Click to zoom in, and shift-click to zoom out. Black is a failed link, and white was not measured. Figures are good to ${100 * map.precision}%.`;
    chart.setOption({ animation: false, grid: { left: 70, right: 130, top: 12, bottom: 52 },
      xAxis: rankAxis('To rank', 30, view.left), yAxis: rankAxis('From rank', 48, view.top, { inverse: true }),
      visualMap: [
        { seriesIndex: 0, dimension: 2, min: range[0], max: range[1], right: 8, top: 'middle', itemHeight: 320, hoverLink: false,
          text: [figure(range[1]), figure(range[0])], inRange: { color: ['#d7e9f7', '#fee391', '#fe9929', '#b30000'] } },
        { seriesIndex: 1, dimension: 2, show: false, inRange: { color: ['#000', '#000'] }, min: 0, max: FAILED }],
      tooltip: { confine: true, formatter: ({ data: [, , code, src, dst] }) =>
        tooltip([`${rankName(src)} → ${rankName(dst)}`, code === FAILED ? 'failed' : figure(code)]) },
      series: [layer(tile => tile.code !== FAILED), layer(tile => tile.code === FAILED)] }, true);
  }

  chart.on('click', ({ data: [, , , src, dst], event }) => zoom(event.event.shiftKey ? 4 : 1 / 4, src, dst));
  await load(0);
}
