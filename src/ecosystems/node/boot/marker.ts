export const BOOT_MARKER = 'drover boot check: ';
