//! The names that may follow `\p` in a pattern: Go's general categories, and the scripts in common use.

const NAMES: &str = "any ascii assigned \
    c cc cf cn co cs l lc ll lm lo lt lu m mc me mn n nd nl no p pc pd pe pf pi po ps s sc sk sm so z zl zp zs \
    letter casedletter lowercaseletter uppercaseletter titlecaseletter modifierletter otherletter mark number \
    decimalnumber digit punctuation punct dashpunctuation symbol separator other control \
    arabic armenian bengali bopomofo cherokee common cyrillic devanagari ethiopic georgian greek gujarati gurmukhi han \
    hangul hebrew hiragana inherited kannada katakana khmer lao latin malayalam mongolian myanmar oriya sinhala syriac \
    tamil telugu thaana thai tibetan tifinagh yi";

/// The name as it is listed above. Go ignores letter case, spaces, hyphens and underscores in these.
pub(super) fn find(name: &str) -> Option<&'static str> {
    let name = name.replace([' ', '-', '_'], "").to_ascii_lowercase();
    NAMES.split_whitespace().find(|known| *known == name)
}
