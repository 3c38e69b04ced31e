/**
 * onnxruntime would report each model that it loads to Microsoft, under an id that it keeps in the user's home folder.
 * It reads this setting once, from the real environment, which only the main thread can change.
 */
export function turnOffTelemetry(): void {
  process.env.ORT_DISABLE_TELEMETRY = "1";
}
