// Matching what people type: in any order, case and spacing, with or without accents and apostrophes.
"use strict";

// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ħ: "h", ı: "i", ς: "σ" };
const PUNCTUATION = /[^\p{L}\p{N}\s]|[ʼʻ]/gu;

function folded(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  return bare.replace(/\P{ASCII}/gu, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

// The form of some texts in which `matcher` looks.
const searchable = (...texts) => folded(texts.filter(Boolean).join(" ")).replace(PUNCTUATION, "");

const wordsOf = (text) => folded(text).replace(PUNCTUATION, " ").split(/\s+/).filter(Boolean);

function matcher(typed) {
  const words = wordsOf(typed);
  return (text) => words.every((word) => text.includes(word));
}
