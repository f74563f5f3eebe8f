import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAnswer, useSession } from "../hooks";
import { Problem } from "../parts/Status";

/** It is painted on a canvas, so that the page's policy can go on refusing every image. */
export function Screenshot({ path, label }: { path: string; label: string }) {
  const session = useSession();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [isLarge, setLarge] = useState(false);
  const { value: picture, problem } = useAnswer(async () => {
    const { data = "", omitted } = await session.call("autodev/screenshot", { path });
    if (omitted) throw new Error("it is too large");
    return createImageBitmap(new Blob([Uint8Array.from(atob(data), (char) => char.charCodeAt(0))]));
  });
  useLayoutEffect(() => picture && canvas.current?.getContext("2d")?.drawImage(picture, 0, 0), [picture]);
  if (!picture) return <Problem text={problem && `Cannot show ${path}. ${problem}`} />;
  return (
    <button aria-label={label} aria-expanded={isLarge} onClick={() => setLarge(!isLarge)}>
      <canvas ref={canvas} width={picture.width} height={picture.height} />
    </button>
  );
}
