/** The most launch output that one run keeps, before compression. */
export const DEFAULT_BUDGET_MIB = 4096;
