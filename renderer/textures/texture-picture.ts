import type { Texel, TexelWindow, TexturePicture, TexturePictures } from '../../shared/textures.ts';
import type { Box, Picture } from '../plots/painter.ts';

const MARGIN = { side: 10, top: 4, bottom: 16 } as const;

export interface Drawn {
  readonly pictures: TexturePictures;
  readonly window: TexelWindow;
  /** Of the whole layer. */
  readonly width: number;
  readonly selected: Texel | undefined;
  /** Told how many pixels a texel takes. */
  readonly onscale: (pixels: number) => void;
}

function imageOf({ rgba }: TexturePicture, { columns, rows }: TexturePictures): OffscreenCanvas {
  const bytes = Uint8ClampedArray.from(atob(rgba), (character) => character.charCodeAt(0));
  const image = new OffscreenCanvas(columns, rows);
  image.getContext('2d')?.putImageData(new ImageData(bytes, columns, rows), 0, 0);
  return image;
}

export function texturePicture(
  picture: TexturePicture,
  { pictures, window, width, selected, onscale }: Drawn,
): Picture {
  const image = imageOf(picture, pictures);
  return (painter) => {
    const { context } = painter;
    const [across, down] = [painter.width - 2 * MARGIN.side, painter.height - MARGIN.top - MARGIN.bottom];
    const scale = Math.min(across / window.width, down / window.height);
    // A texture of one row must still be seen.
    const scaleDown = Math.max(scale, Math.min(down, 16) / window.height);
    onscale(scale);
    const area = { x: MARGIN.side, y: MARGIN.top, width: scale * window.width, height: scaleDown * window.height };
    const boxOf = ({ x, y }: Texel): Box => ({
      x: area.x + (x - window.x) * scale,
      y: area.y + (y - window.y) * scaleDown,
      width: scale,
      height: scaleDown,
    });
    const isShown = ({ x, y }: Texel): boolean =>
      x >= window.x && y >= window.y && x < window.x + window.width && y < window.y + window.height;

    painter.hatch([area]);
    // Without smoothing, a picture that is drawn smaller would drop whole rows.
    context.imageSmoothingEnabled = area.width * devicePixelRatio < pictures.columns;
    const [columns, rows] = [window.width / pictures.step, window.height / pictures.step];
    context.drawImage(image, 0, 0, columns, rows, area.x, area.y, area.width, area.height);
    painter.color('--line');
    context.strokeRect(area.x - 0.5, area.y - 0.5, area.width + 1, area.height + 1);
    if (selected && isShown(selected)) {
      const box = boxOf(selected);
      for (const [margin, color] of [
        [2, 'black'],
        [1, 'white'],
      ] as const) {
        context.strokeStyle = color;
        context.strokeRect(box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin);
      }
    }
    const last = `${window.x + window.width - 1}, ${window.y + window.height - 1}`;
    painter.text(`${window.x}, ${window.y} to ${last}`, area.x, area.y + area.height + 10, 'left');

    return (left, top) => {
      const x = window.x + Math.floor((left - area.x) / scale);
      const y = window.y + Math.floor((top - area.y) / scaleDown);
      return isShown({ x, y }) ? { index: y * width + x, text: `${x}, ${y}`, box: boxOf({ x, y }) } : undefined;
    };
  };
}
