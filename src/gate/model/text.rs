//! The strings of a TXT value, which people and providers write with or without quotes.

use itertools::Itertools;

use crate::resource::providers::Text;

/// The most bytes in one string.
const STRING_LENGTH: usize = 255;

fn is_quoted(value: &str) -> bool {
    value.len() > 1 && value.starts_with('"') && value.ends_with('"')
}

/// With the escapes of a zone file undone. A value without quotes is one string, of any length.
fn strings(value: &str) -> Vec<Vec<u8>> {
    let (is_quoted, mut rest) = (is_quoted(value), value.as_bytes());
    let (mut strings, mut string, mut is_inside) = (Vec::new(), Vec::with_capacity(value.len()), !is_quoted);
    while let [first, tail @ ..] = rest {
        rest = tail;
        match (first, tail) {
            (b'\\', [next, after @ ..]) => {
                let digits = tail.get(..3).filter(|digits| digits.iter().all(u8::is_ascii_digit));
                let number = digits.and_then(|digits| str::from_utf8(digits).ok()?.parse::<u8>().ok());
                string.push(number.unwrap_or(*next));
                rest = if number.is_some() { &tail[3..] } else { after };
            }
            (b'"', _) if is_quoted => {
                strings.extend(is_inside.then(|| std::mem::take(&mut string)));
                is_inside = !is_inside;
            }
            (b' ', _) if !is_inside => {}
            _ => string.push(*first),
        }
    }
    strings.extend((strings.is_empty() || !string.is_empty()).then_some(string));
    strings
}

/// What the value says: its strings, joined.
pub fn bytes(value: &str) -> Vec<u8> {
    strings(value).concat()
}

/// As a zone file has them. Without quotes, a server would drop the spaces and stop at a semicolon.
fn quote(strings: &[Vec<u8>]) -> String {
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03}"),
    };
    let pieces = strings.iter().flat_map(|string| string.chunks(STRING_LENGTH).pad_using(1, |_| &[]));
    pieces.map(|piece| format!("\"{}\"", piece.iter().map(escape).join(""))).join(" ")
}

/// A value in the form that the provider keeps. The error says why there is none.
pub fn spelled(value: &str, form: Text) -> Result<String, &'static str> {
    let strings = strings(value);
    let is_printable = strings.iter().flatten().all(|byte| (b' '..=b'~').contains(byte));
    let fits = strings.iter().all(|string| string.len() <= STRING_LENGTH);
    match form {
        Text::AsTyped | Text::InProperties => Ok(value.into()),
        Text::QuotedOctal if is_quoted(value) && value.is_ascii() && fits => Ok(value.into()),
        Text::QuotedOctal if !is_printable => Err("the provider takes only ASCII; use quotes and octal escapes"),
        Text::Quoted | Text::QuotedOctal => Ok(quote(&strings)),
        // Its listing does not tell where one value ends, so only a full string may be followed by another.
        Text::ListedBare => Ok(quote(&[strings.concat()])),
        Text::OneString => match String::from_utf8(strings.concat()) {
            Ok(text) if text.len() > STRING_LENGTH => {
                Err("external-dns sends this provider at most 255 bytes; shorten it")
            }
            Ok(text) if bytes(&text) == text.as_bytes() => Ok(text),
            _ => Err("the provider's listing would not tell it from another; leave out backslashes and outer quotes"),
        },
    }
}

/// Why the provider cannot keep these values together.
pub fn fault(values: &[String], form: Text) -> Option<&'static str> {
    let ends_with_full_string =
        |value: &String| bytes(value).len().is_multiple_of(STRING_LENGTH) && !bytes(value).is_empty();
    match form {
        Text::OneString if values.len() > 1 => Some("external-dns sends this provider only one TXT value; keep one"),
        Text::ListedBare if values.len() > 1 && values.iter().any(ends_with_full_string) => {
            Some("a value of a multiple of 255 bytes would be listed as one with the next; change its length")
        }
        _ => values.iter().find_map(|value| spelled(value, form).err()),
    }
}

/// The values in a listing that has each string as a value of its own.
pub fn join_strings(listed: &[String]) -> Box<[String]> {
    listed.chunk_by(|string, _| bytes(string).len() == STRING_LENGTH).map(<[String]>::concat).collect()
}

/// The name and the value in a listing of [`Text::InProperties`].
pub fn from_properties(listed: &str) -> Option<(String, String)> {
    let escaped = listed.replace("\\|", "\0");
    let property = |start: &str| escaped.split('|').find_map(|part| Some(part.strip_prefix(start)?.replace('\0', "|")));
    Some((property("absoluteName=")?, property("txt=")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_and_a_value_are_found_among_properties() {
        let found = from_properties(r#"ttl=5|absoluteName=a.example.com|txt="k=v\|txt=w"|parentId=7|"#);
        assert_eq!(found, Some(("a.example.com".into(), r#""k=v|txt=w""#.into())));
        assert_eq!(from_properties("heritage=external-dns"), None);
    }

    #[test]
    fn a_long_text_is_split_for_the_server_and_joined_from_its_listing() {
        let (head, value) = ("k".repeat(STRING_LENGTH), "k".repeat(STRING_LENGTH) + "; p");
        for form in [Text::ListedBare, Text::Quoted, Text::QuotedOctal] {
            assert_eq!(spelled(&value, form), Ok(format!("\"{head}\" \"; p\"")));
        }
        assert_eq!(*join_strings(&[head, "; p".into(), "other".into()]), [value, "other".into()]);
    }

    #[test]
    fn each_provider_gets_the_form_that_it_keeps() {
        for (typed, form, sent) in [
            ("v=spf1 -all", Text::AsTyped, "v=spf1 -all"),
            ("v=spf1 -all", Text::QuotedOctal, r#""v=spf1 -all""#),
            (r#""\303\274""#, Text::QuotedOctal, r#""\303\274""#),
            (r#""a=1"   "ü""#, Text::Quoted, r#""a=1" "\195\188""#),
            ("", Text::Quoted, r#""""#),
            (r#""a=1" "b=2""#, Text::ListedBare, r#""a=1b=2""#),
            (r#""v=spf1 " "-all""#, Text::OneString, "v=spf1 -all"),
        ] {
            assert_eq!(spelled(typed, form).as_deref(), Ok(sent), "{form:?}");
        }
    }

    #[test]
    fn what_a_provider_would_mangle_is_refused() {
        let (full, long) = ("k".repeat(STRING_LENGTH), "k".repeat(STRING_LENGTH + 1));
        for (values, form, words) in [
            (vec!["ü"], Text::QuotedOctal, "only ASCII"),
            (vec!["one", "two"], Text::OneString, "only one TXT value"),
            (vec![&long], Text::OneString, "at most 255 bytes"),
            (vec![r"a\\b"], Text::OneString, "backslashes"),
            (vec![&full, "two"], Text::ListedBare, "multiple of 255 bytes"),
        ] {
            let values: Vec<String> = values.into_iter().map(String::from).collect();
            assert!(fault(&values, form).is_some_and(|fault| fault.contains(words)), "{words}");
        }
    }
}
