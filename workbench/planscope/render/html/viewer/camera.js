// Zooming and panning. The canvas is an ordinary scrolling box, so wheel, touch and focus need no help.

const SMALLEST = 0.02;
const LARGEST = 2.5;
const DRAG_PIXELS = 4;
const PADDING = 28;

/** Below this scale a node's figures are hard to read. A plan opens a little smaller only if all then shows. */
export const LEGIBLE = 0.88;
const LEGIBLE_IF_WHOLE = 0.72;

export class Camera {
  scale = 1;

  /** `frame` takes up the scaled size inside `canvas`. `sheet` is the plan at its own size. */
  constructor(canvas, frame, sheet) {
    Object.assign(this, { canvas, frame, sheet });
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.#drag(event));
  }

  /** Take in a plan of another size. */
  resize({ width, height }) {
    Object.assign(this, { width, height });
    Object.assign(this.sheet.style, { width: `${width}px`, height: `${height}px` });
  }

  /** The scale at which the whole plan shows. Scroll bars do not count, since they would then be gone. */
  get fitScale() {
    return Math.min(
      (this.canvas.offsetWidth - 2) / this.width,
      (this.canvas.offsetHeight - 2) / this.height,
      Number(getComputedStyle(this.canvas).getPropertyValue("--largest-fit")) || 1.2,
    );
  }

  get openingScale() {
    return this.fitScale >= LEGIBLE_IF_WHOLE ? this.fitScale : LEGIBLE;
  }

  /** The part of the plan that is in view, in the plan's own pixels. */
  get visible() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.canvas;
    return {
      x: (scrollLeft - this.frame.offsetLeft) / this.scale,
      y: (scrollTop - this.frame.offsetTop) / this.scale,
      width: clientWidth / this.scale,
      height: clientHeight / this.scale,
    };
  }

  /** Change the scale, keeping still the point `at` of the canvas. */
  zoomTo(scale, at = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    const { x, y } = this.visible;
    const anchor = [x + at[0] / this.scale, y + at[1] / this.scale];
    this.scale = Math.max(SMALLEST, Math.min(LARGEST, scale));
    this.sheet.style.scale = this.scale;
    this.frame.style.width = `${this.width * this.scale}px`;
    this.frame.style.height = `${this.height * this.scale}px`;
    this.#scrollTo(anchor[0] - at[0] / this.scale, anchor[1] - at[1] / this.scale, "instant");
    this.canvas.dispatchEvent(new Event("zoom"));
  }

  centreOn(x, y, behavior = "instant") {
    const { width, height } = this.visible;
    this.#scrollTo(x - width / 2, y - height / 2, behavior);
  }

  /** Bring boxes into view. If they do not all fit, show the first and as much as can be shown with it. */
  reveal(boxes, behavior) {
    if (boxes.length === 0) return;
    const view = this.visible;
    const [x, y] = [
      ["x", "width"],
      ["y", "height"],
    ].map(([start, length]) => {
      const from = Math.min(...boxes.map((box) => box[start])) - PADDING;
      const to = Math.max(...boxes.map((box) => box[start] + box[length])) + PADDING;
      if (from >= view[start] && to <= view[start] + view[length]) return view[start];
      const centred = (from + to - view[length]) / 2;
      const [first] = boxes;
      return Math.min(
        first[start] - PADDING,
        Math.max(centred, first[start] + first[length] + PADDING - view[length]),
      );
    });
    this.#scrollTo(x, y, behavior);
  }

  #scrollTo(x, y, behavior) {
    const { offsetLeft, offsetTop } = this.frame;
    this.canvas.scrollTo({ left: x * this.scale + offsetLeft, top: y * this.scale + offsetTop, behavior });
  }

  // A pinch on a touchpad arrives as a wheel event with Ctrl held.
  #wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = this.canvas.getBoundingClientRect();
    const steps = Math.max(-25, Math.min(25, event.deltaY));
    this.zoomTo(this.scale * Math.exp(-steps / 120), [event.clientX - left, event.clientY - top]);
  }

  #drag(down) {
    const { canvas } = this;
    const onScrollBar =
      down.target === canvas && (down.offsetX >= canvas.clientWidth || down.offsetY >= canvas.clientHeight);
    if (down.pointerType !== "mouse" || down.button !== 0 || onScrollBar) return;
    const [left, top] = [canvas.scrollLeft, canvas.scrollTop];
    const move = (event) => {
      const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (!canvas.hasPointerCapture(down.pointerId) && Math.hypot(dx, dy) < DRAG_PIXELS) return;
      // With the pointer captured, the click that ends a drag does not reach the node under it.
      canvas.setPointerCapture(down.pointerId);
      canvas.scrollTo({ left: left - dx, top: top - dy, behavior: "instant" });
    };
    const dragging = new AbortController();
    window.addEventListener("pointermove", move, { signal: dragging.signal });
    window.addEventListener("pointerup", () => dragging.abort(), { signal: dragging.signal });
  }
}
