export interface RegisteredTool {
  name: string;
  description: string;
  title?: string;
  inputSchema?: unknown;
  annotations?: Record<string, unknown>;
  window: Window;
}

export interface ToolToRegister {
  name: string;
  description: string;
  execute(input: unknown, options?: { signal?: AbortSignal }): unknown;
}

export interface ModelContext extends EventTarget {
  registerTool: (tool: ToolToRegister, options: { signal: AbortSignal }) => Promise<void>;
  getTools(): Promise<RegisteredTool[]>;
  executeTool(tool: RegisteredTool, input: unknown, options: { signal: AbortSignal }): Promise<string | null>;
}

export function modelContext(): ModelContext | undefined {
  return (document as { modelContext?: ModelContext }).modelContext;
}
