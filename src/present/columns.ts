// A column is declared once, and the terminal, the report and the CSV files each draw it their own way.

export type CsvRow = Record<string, string | number | boolean | null | undefined>;
