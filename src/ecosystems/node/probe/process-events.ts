import Module from 'node:module';
import { intercept, quietly } from './intercept.ts';

export interface LoadedModule {
  exports: unknown;
}

/** What happens in this thread. No listener is added to `process`, as that changes how Node behaves. */
export interface ProcessEvents {
  /** After every `exit` listener has run. */
  onExit(listener: (code: number, uncaught: unknown) => void): void;
  onMessage(listener: (message: unknown) => void): void;
  /** Before a CommonJS module runs, with its text after every transform. */
  onCompile(listener: (file: string, text: string) => void): void;
  /** After a CommonJS module has run. */
  onLoad(file: RegExp, listener: (module: LoadedModule) => void): void;
}

export function watchProcess(): ProcessEvents {
  const exits: ((code: number, uncaught: unknown) => void)[] = [];
  const messages: ((message: unknown) => void)[] = [];
  const compiles: ((file: string, text: string) => void)[] = [];
  const loads: [RegExp, (module: LoadedModule) => void][] = [];
  let uncaught: unknown;

  const exit = (code: unknown) => {
    for (const listener of exits.splice(0)) quietly(() => listener(Number(code ?? 0), uncaught));
  };
  intercept(process, 'emit', {
    before(_, [event, value]) {
      if (event === 'uncaughtException') uncaught = value;
      if (event === 'message') for (const listener of messages) listener(value);
    },
    after(_, [event, code]) {
      // A test may emit the event itself, to try a handler.
      if (event === 'exit' && Reflect.get(process, '_exiting')) exit(process.exitCode ?? code);
    },
  });
  // An `exit` listener that calls process.exit() never returns.
  intercept(process, 'reallyExit', { before: (_, [code]) => exit(code) });
  intercept<LoadedModule>(Module.prototype, '_compile', {
    before(_, [text, file]) {
      for (const listener of compiles) listener(String(file), String(text));
    },
    after(module, [, file]) {
      for (const [pattern, listener] of loads) if (pattern.test(String(file))) listener(module);
    },
  });

  return {
    onExit: (listener) => void exits.push(listener),
    onMessage: (listener) => void messages.push(listener),
    onCompile: (listener) => void compiles.push(listener),
    onLoad: (file, listener) => void loads.push([file, listener]),
  };
}
