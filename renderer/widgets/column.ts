export interface Column {
  readonly title: string;
  /** A CSS grid track. */
  readonly width: string;
  readonly numeric?: boolean;
}
