/** Finer than JSON's types, because an empty value among others is worth a look. */
export const enum JsonType {
  Null,
  Boolean,
  Number,
  EmptyString,
  String,
  /** A marker of Weir's own, in the place of a value. */
  Marker,
  Empty,
  Object,
  Array,
  Count,
}

/** Whether a scalar is written without quotes. */
export const isLiteral = (type: JsonType): boolean => type <= JsonType.Number;
