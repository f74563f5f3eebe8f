/** The webview's page. Only its own script runs, and it loads nothing from outside `assets`. */
export function page(assets: string, cspSource: string): string {
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${cspSource}`,
    `font-src ${cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>AutoDev</title>
    <link rel="stylesheet" href="${assets}/panel.css">
  </head>
  <body><script nonce="${nonce}" src="${assets}/panel.js"></script></body>
</html>`;
}
