/** IPA symbols with their X-SAMPA spellings, grouped as the palette shows them. */

const TABLE = {
  Vowels: String.raw`i i  y y  ɨ 1  ʉ }  ɯ M  u u  ɪ I  ʏ Y  ᵻ I\  ᵿ U\  ʊ U  e e  ø 2  ɘ @\  ɵ 8  ɤ 7
    o o  ə @  ɚ @'  ɛ E  œ 9  ɜ 3  ɝ 3'  ɞ 3\  ʌ V  ɔ O  æ {  ɐ 6  a a  ɶ &  ɑ A  ɒ Q`,
  "Plosives and nasals": String.raw`p p  b b  t t  d d  ʈ t'  ɖ d'  c c  ɟ J\  k k  ɡ g  q q  ɢ G\
    ʡ >\  ʔ ?  m m  ɱ F  n n  ɳ n'  ɲ J  ŋ N  ɴ N\ `,
  Fricatives: String.raw`ɸ p\  β B  f f  v v  θ T  ð D  s s  z z  ʃ S  ʒ Z  ʂ s'  ʐ z'  ɕ s\  ʑ z\
    ç C  ʝ j\  x x  ɣ G  χ X  ʁ R  ħ X\  ʕ ?\  ʜ H\  ʢ <\  h h  ɦ h\  ɬ K  ɮ K\  ɧ x\ `,
  "Liquids and glides": String.raw`ʙ B\  r r  ʀ R\  ɾ 4  ɽ r'  ɺ l\  ʋ P  ɹ r\  ɻ r\'  j j  ɰ M\  w w
    ʍ W  ɥ H  l l  ɫ 5  ɭ l'  ʎ L  ʟ L\ `,
  "Clicks and implosives": String.raw`ʘ O\  ǀ |\  ǃ !\  ǂ =\  ǁ |\|\  ɓ b_<  ɗ d_<  ʄ J\_<  ɠ g_<
    ʛ G\_<`,
  "Stress, length and diacritics": String.raw`ˈ "  ˌ %  ː :  ˑ :\  ʰ _h  ʷ _w  ʲ _j  ˠ _G  ˤ _?\  ⁿ _n
    ˡ _l  ʼ _>  ˞ '  ◌̃ ~  ◌̩ =  ◌̯ _^  ◌̥ _0  ◌̬ _v  ◌̤ _t  ◌̰ _k  ◌̪ _d  ◌̺ _a  ◌̻ _m  ◌̚ _}  ◌̟ _+  ◌̠ _-
    ◌̈ _"  ◌̽ _x  ◌̝ _r  ◌̞ _o  ◌̹ _O  ◌̜ _c  ◌̘ _A  ◌̙ _q  ◌̴ _e  ◌̆ _X  ◌͡ _  ‿ -\ `,
};

/** The table writes X-SAMPA's backtick as an apostrophe, and diacritics on a dotted circle. */
export const SYMBOL_GROUPS = Object.entries(TABLE).map(([title, pairs]) => ({
  title,
  symbols: [...pairs.matchAll(/(\S+) (\S+)/g)].map(([, shown, spelling]) => ({
    shown,
    ipa: shown.replace("◌", ""),
    spelling: spelling.replace("'", "`"),
  })),
}));

const IPA = new Map([
  ...SYMBOL_GROUPS.flatMap(({ symbols }) => symbols).map(
    ({ spelling, ipa }) => /** @type {const} */ ([spelling, ipa]),
  ),
  ["_~", "\u0303"],
  ["_=", "\u0329"],
  ["'", "ʲ"],
  ["v\\", "ʋ"],
]);

const LONGEST_FIRST = new RegExp(
  [...IPA.keys()]
    .sort((a, b) => b.length - a.length)
    .map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
    .join("|"),
  "g",
);

/** Turn X-SAMPA into IPA. What is IPA already stays as it is. @param {string} text */
export function toIpa(text) {
  return text.replace(LONGEST_FIRST, (spelling) => IPA.get(spelling) ?? spelling);
}
