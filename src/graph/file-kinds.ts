export const isSource = (path: string): boolean => /\.[cm]?[jt]sx?$/.test(path);

export const isTypeScript = (path: string): boolean => /\.[cm]?tsx?$/.test(path);

export const isDeclaration = (path: string): boolean => /\.d\.([^/]+\.)?[cm]?ts$/.test(path);

export const isStylesheet = (path: string): boolean => /\.(css|s[ac]ss|less|styl|pcss)$/.test(path);
