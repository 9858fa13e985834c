'use strict';
// The link heat map. A view has at most TILES tiles a side. A tile that covers several links shows the worst of them, so
// that one bad link among millions stays in sight. The codes of the cells are those of HeatMapData.java.

const TILES = 96;
const LEAST_SPAN = 16;
const FAILED = 0xffff;

// Returns a function that hands over the pairs within a view.
async function unpack({ cells: base64, block, ranks: { length: ranks } }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
  const cells = new (block ? Uint32Array : Uint16Array)(await new Response(inflated).arrayBuffer());
  return ({ top, left, span }, visit) => {
    for (let at = 0; block && at < cells.length; at += 3) {
      const [src, dst] = [cells[at], cells[at + 1]];
      if (src >= top && src < top + span && dst >= left && dst < left + span) visit(src, dst, cells[at + 2]);
    }
    for (let src = top; !block && src < top + span; src++) {
      for (let dst = left; dst < left + span; dst++) visit(src, dst, cells[src * ranks + dst]);
    }
  };
}

function worstOfTiles(cells, view, side) {
  const count = Math.ceil(view.span / side);
  const tiles = Array.from({ length: count * count }, () => ({ code: 0 }));
  cells(view, (src, dst, code) => {
    const tile = tiles[Math.floor((src - view.top) / side) * count + Math.floor((dst - view.left) / side)];
    if (code > tile.code) Object.assign(tile, { code, src, dst });
  });
  return tiles.map((tile, at) => ({ ...tile, x: at % count, y: Math.floor(at / count) })).filter(tile => tile.code);
}

async function showHeatMap(chapter) {
  let map, cells, shades, view, drawing;
  const show = addChoice(chapter, 'Matrix', page.maps.map(it => `${it.title}: ${it.figure}`), load, Math.max(0, page.maps.findIndex(it => it.blamed)));
  const whole = add(chapter, 'button', { className: 'screen', onclick: () => zoom(Infinity, 0, 0) }, 'Whole matrix');
  const frame = add(chapter, 'div');
  const reading = add(chapter, 'p', { id: 'reading', className: 'screen', ariaLive: 'polite' });
  const hint = add(chapter, 'p', { className: 'hint' });

  const side = () => Math.ceil(view.span / TILES);
  const number = code => digits(map.bandwidth_at_one_ns ? map.bandwidth_at_one_ns / Math.exp(code / 1000) : Math.exp(code / 1000) / 1000, 3);
  const figure = code => code === FAILED ? 'failed' : number(code) + (map.bandwidth_at_one_ns ? ' MB/s' : ' µs');
  const rankName = rank => `${map.ranks[rank]} (${['rank ' + rank, map.devices[rank]].filter(Boolean).join(', ')})`;
  const describe = ([, , code, src, dst]) => `${rankName(src)} → ${rankName(dst)}: ${figure(code)}`;

  async function load(index) {
    [cells, map] = [await unpack(page.maps[index]), page.maps[index]];
    let [least, most] = [FAILED - 1, 0];
    view = { top: 0, left: 0, span: map.ranks.length };
    cells(view, (src, dst, code) => {
      if (code && code < least) least = code;
      if (code > most && code !== FAILED) most = code;
    });
    // The colours span a factor of 1.5 at least, or a healthy matrix would show its noise as faults.
    shades = most ? [least, Math.max(most, least + 405)] : null;
    whole.hidden = view.span <= LEAST_SPAN;
    reading.textContent = 'Click or tap a link to read it' + (whole.hidden ? '.' : ' and zoom in; shift-click zooms out.');
    if (drawing) return drawing.draw();
    drawing = addChart(frame, option, 'chart map');
    drawing.chart.on('click', ({ data, event }) => {
      reading.textContent = describe(data);
      zoom(event.event.shiftKey ? 4 : 1 / 4, data[3], data[4]);
    });
  }

  function zoom(factor, src, dst) {
    const ranks = map.ranks.length;
    const span = Math.min(ranks, Math.max(LEAST_SPAN, Math.round(view.span * factor)));
    const start = centre => Math.max(0, Math.min(ranks - span, centre - Math.floor(span / 2)));
    if (span === view.span) return;
    view = { top: start(src), left: start(dst), span };
    drawing.draw();
  }

  function option(width) {
    const tiles = worstOfTiles(cells, view, side());
    const count = Math.ceil(view.span / side());
    const names = first => range(0, count - 1).map(at => map.ranks[first + at * side()]);
    const labelWidth = Math.min(width / 4, 2 + Math.max(...[...names(view.top), ...names(view.left)].map(name => widthOf(name))));
    const margin = labelWidth + 30;
    const size = Math.min(width - margin - 8, Math.max(300, 64 * count));
    const title = titleLines(`${map.figure}: ${map.title}`, width);
    const top = 16 + LINE * title.length;
    const flat = labelWidth + 6 < size / count;
    const below = flat ? 44 : margin;
    const axis = (name, first, nameGap, more, rotate) => ({ type: 'category', name, nameGap, nameLocation: 'middle', data: names(first), axisTick: { show: false }, ...more,
      axisLabel: { color: theme('ink'), width: labelWidth, overflow: 'truncate', rotate, interval: Math.ceil(16 * count / size) - 1 } });
    const layer = (wanted, color) => ({ type: 'heatmap', progressive: 0, emphasis: { itemStyle: { borderColor: theme('ink'), borderWidth: 1 } },
      label: { show: size / count >= 40, color, fontSize: 11, formatter: ({ data }) => data[2] === FAILED ? 'failed' : number(data[2]) },
      data: tiles.filter(wanted).map(tile => [tile.x, tile.y, tile.code, tile.src, tile.dst]) });
    hint.textContent = (side() > 1 ? `Each tile shows the worst of up to ${side() ** 2} links. ` : '')
      + (map.block > 1 ? `This page has only the worst of every ${map.block} links of a long row; export the CSV for all. ` : '')
      + `Red is the slowest, purple is a failed link, and a blank was not measured${map.block > 1 ? ' or is not on this page' : ''}. Figures are good to ${100 * map.precision}%.`;
    return { title, height: top + size + below + 36, grid: { left: margin, top, width: size, height: size },
      xAxis: axis('To', view.left, below - 16, {}, flat ? 0 : 90), yAxis: axis('From', view.top, margin - 16, { inverse: true }, 0),
      visualMap: [
        { seriesIndex: 0, dimension: 2, show: Boolean(shades), min: shades?.[0], max: shades?.[1], orient: 'horizontal', left: 0, bottom: 0, itemHeight: Math.min(260, width - 200),
          hoverLink: false, text: shades?.map(figure).reverse(), textStyle: { color: theme('ink') }, inRange: { color: ['#d7e9f7', '#fee391', '#fe9929', '#ef3b2c'] } },
        { seriesIndex: 1, dimension: 2, show: false, inRange: { color: ['#54278f', '#54278f'] }, min: 0, max: FAILED }],
      tooltip: { confine: true, formatter: ({ data }) => tooltip([describe(data)]) },
      series: [layer(tile => tile.code !== FAILED, '#000'), layer(tile => tile.code === FAILED, '#fff')] };
  }

  await show();
}
