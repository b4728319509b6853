// Spans of time, sorted into tracks so that a frame reads only those that it shows.

// The first index in [low, high) whose value is above `limit`; the values are in order.
export function firstAbove(values, limit, low = 0, high = values.length) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] > limit)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

// The spans of a track are in order and do not overlap. All tracks share three arrays, because
// there may be one for each of 100,000 Gs.
export class Tracks {
  // `list(add)` calls add(track, start, end, item) for every span. It is called twice.
  constructor(trackCount, list) {
    this.firsts = new Uint32Array(trackCount + 1);
    list(track => this.firsts[track + 1]++);
    for (let track = 0; track < trackCount; track++)
      this.firsts[track + 1] += this.firsts[track];

    const total = this.firsts[trackCount], free = this.firsts.slice();
    this.starts = new Float64Array(total);
    this.ends = new Float64Array(total);
    this.items = new Uint32Array(total);
    list((track, start, end, item) => {
      const span = free[track]++;
      this.starts[span] = start;
      this.ends[span] = end;
      this.items[span] = item;
    });
  }

  isEmpty(track) {
    return this.firsts[track] === this.firsts[track + 1];
  }

  // The span at `time`, or else one within `slack` of it, or else -1.
  spanNear(track, time, slack) {
    const first = this.firsts[track], end = this.firsts[track + 1];
    const next = firstAbove(this.ends, time, first, end);
    if (next < end && this.starts[next] <= time + slack)
      return next;
    return next > first && this.ends[next - 1] >= time - slack ? next - 1 : -1;
  }

  // Calls draw(item, left, right) for the spans in a view, in whole pixels. Of those that share a
  // pixel one is drawn, so the cost follows the width of the view and not the size of the trace.
  visit(track, { from, nsPerPixel, width }, draw) {
    const { starts, ends, items } = this, end = this.firsts[track + 1];
    let span = this.firsts[track];
    for (let x = 0; x < width;) {
      const time = from + x * nsPerPixel;
      span = firstAbove(ends, time, span, end);
      if (span === end)
        return;
      // The span at the middle of a pixel is the likeliest to fill most of it.
      const middle = firstAbove(starts, time + nsPerPixel / 2, span, end) - 1;
      span = Math.max(span, middle);
      const left = Math.max(x, Math.floor((starts[span] - from) / nsPerPixel));
      if (left >= width)
        return;
      x = Math.min(width, Math.max(left + 1, Math.floor((ends[span] - from) / nsPerPixel)));
      draw(items[span++], left, x);
    }
  }
}
