import { CircleCheck, TriangleAlert, X } from 'lucide-react';
import { createContext, type ReactNode, useCallback, useContext, useRef, useState } from 'react';
import { ApiError } from '../api/client.ts';
import { visible } from './format.ts';

export interface Toast {
  title: string;
  details?: readonly string[];
  /** It stays until it is dismissed. */
  failed?: boolean;
}

const SHOWN_MS = 6000;
const MAX_TOASTS = 3;

const ToastContext = createContext<(toast: Toast) => void>(() => {});

export const useToast = (): ((toast: Toast) => void) => useContext(ToastContext);

export function toastOf(error: unknown): Toast {
  const next = error instanceof ApiError ? error.problem.next : undefined;
  return { failed: true, title: error instanceof Error ? error.message : String(error), details: next ? [next] : [] };
}

export function ToastProvider({ children }: { children: ReactNode }): ReactNode {
  const [toasts, setToasts] = useState<(Toast & { id: number })[]>([]);
  const made = useRef(0);
  const dismiss = useCallback((id: number) => setToasts((all) => all.filter((toast) => toast.id !== id)), []);
  const show = useCallback(
    (toast: Toast): void => {
      const id = ++made.current;
      setToasts((all) => [...all, { ...toast, id }].slice(-MAX_TOASTS));
      if (!toast.failed) setTimeout(() => dismiss(id), SHOWN_MS);
    },
    [dismiss],
  );
  return (
    <ToastContext value={show}>
      {children}
      <section className="toasts" aria-label="Notices" aria-live="polite">
        {toasts.map(({ id, title, details = [], failed }) => (
          <div key={id} className="toast" data-tone={failed ? 'stuck' : 'merged'}>
            {failed ? <TriangleAlert /> : <CircleCheck />}
            <div>
              <strong>{visible(title)}</strong>
              {details.map((detail) => (
                <p key={detail} className="muted">
                  {visible(detail)}
                </p>
              ))}
            </div>
            <button type="button" className="button quiet" aria-label="Dismiss" onClick={() => dismiss(id)}>
              <X />
            </button>
          </div>
        ))}
      </section>
    </ToastContext>
  );
}
