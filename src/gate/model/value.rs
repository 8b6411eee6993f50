//! A record's values as DNS compares them, whatever their spelling.

use std::net::IpAddr;

use crate::names::plain;

/// The most bytes in one string of a TXT record.
pub const TEXT_PIECE: usize = 255;

/// One spelling for all that mean the same.
pub fn canonical(record_type: &str, value: &str) -> String {
    match record_type {
        "TXT" => String::from_utf8_lossy(&text_bytes(value)).into_owned(),
        // Only the last word is a name. A NAPTR rule's letter case matters.
        "MX" | "SRV" | "NAPTR" => {
            let mut words: Vec<String> = value.split_whitespace().map(str::to_owned).collect();
            words.last_mut().into_iter().for_each(|host| *host = plain(host));
            words.join(" ")
        }
        _ => value.parse::<IpAddr>().map_or_else(|_| plain(value), |address| address.to_string()),
    }
}

/// What a TXT value says: its quoted strings joined, with the escapes of a zone file undone.
pub fn text_bytes(value: &str) -> Vec<u8> {
    let is_quoted = value.len() > 1 && value.starts_with('"') && value.ends_with('"');
    let (mut rest, mut bytes, mut is_inside) = (value.as_bytes(), Vec::with_capacity(value.len()), !is_quoted);
    while let [first, tail @ ..] = rest {
        rest = tail;
        match (first, tail) {
            (b'\\', [next, after @ ..]) => {
                let digits = tail.get(..3).filter(|digits| digits.iter().all(u8::is_ascii_digit));
                let number = digits.and_then(|digits| str::from_utf8(digits).ok()?.parse::<u8>().ok());
                bytes.push(number.unwrap_or(*next));
                rest = if number.is_some() { &tail[3..] } else { after };
            }
            (b'"', _) if is_quoted => is_inside = !is_inside,
            (b' ', _) if !is_inside => {}
            _ => bytes.push(*first),
        }
    }
    bytes
}

/// A TXT value as a zone file has it. Unquoted, a server would drop its spaces and cut it at a semicolon.
pub fn quoted_text(value: &str) -> String {
    let mut text = String::from('"');
    for (index, byte) in text_bytes(value).into_iter().enumerate() {
        if index > 0 && index % TEXT_PIECE == 0 {
            text.push_str("\" \"");
        }
        match byte {
            b'"' | b'\\' => text.extend(['\\', char::from(byte)]),
            b' '..=b'~' => text.push(char::from(byte)),
            _ => text.extend(format!("\\{byte:03}").chars()),
        }
    }
    text + "\""
}

/// Joins the strings of long TXT values, for a provider that lists each string as a value of its own.
pub fn join_pieces(listed: &[String]) -> Box<[String]> {
    listed.chunk_by(|piece, _| text_bytes(piece).len() == TEXT_PIECE).map(<[String]>::concat).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_value_are_equal() {
        for (record_type, one, other) in [
            ("AAAA", "2001:DB8:0:0::1", "2001:db8::1"),
            ("CNAME", "LB.Example.net.", "lb.example.net"),
            ("CNAME", "bücher.example", "xn--bcher-kva.example."),
            ("MX", "10  Mail.example.com.", "10 mail.example.com"),
            ("TXT", r#""v=spf1 " "-all""#, "v=spf1 -all"),
            ("TXT", r#""say \"\195\188\"""#, r#"say "ü" "#.trim_end()),
        ] {
            assert_eq!(canonical(record_type, one), canonical(record_type, other), "{one}");
        }
        assert_ne!(canonical("TXT", "Token"), canonical("TXT", "token"));
    }

    #[test]
    fn a_long_text_is_split_for_the_server_and_joined_from_its_listing() {
        let (head, value) = ("k".repeat(TEXT_PIECE), "k".repeat(TEXT_PIECE) + "; p");
        assert_eq!(quoted_text(&value), format!("\"{head}\" \"; p\""));
        assert_eq!(*join_pieces(&[head, "; p".into(), "other".into()]), [value, "other".into()]);
    }
}
