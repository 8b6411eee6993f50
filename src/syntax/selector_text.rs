//! Reading a label selector from text.

use kube::core::{Expression, Selector};

use super::{names, text::quoted};

/// Why text is not a selector.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum SelectorError {
    #[error("in the selector, {0}")]
    Name(#[from] names::NameError),
    #[error("in the selector, {} needs in or notin before its set", quoted(.0))]
    NoOperator(String),
}

/// Takes Kubernetes' syntax, short of its `<` and `>`.
pub fn parse(text: &str) -> Result<Selector, SelectorError> {
    if text.trim().is_empty() {
        return Ok(Selector::default());
    }
    let mut in_set = false;
    let terms = text.split(move |c| {
        in_set = (in_set || c == '(') && c != ')';
        c == ',' && !in_set
    });
    terms.map(|term| parse_term(term.trim())).collect()
}

fn parse_term(term: &str) -> Result<Expression, SelectorError> {
    let key = |text: &str| names::label_key(text.trim()).map(|()| text.trim().to_owned());
    let value = |text: &str| names::label_value(text.trim()).map(|()| text.trim().to_owned());
    if let Some((head, values)) = term.strip_suffix(')').and_then(|term| term.split_once('(')) {
        let values = values.split(',').map(value).collect::<Result<_, _>>()?;
        return match head.trim_end().rsplit_once(char::is_whitespace) {
            Some((name, "in")) => Ok(Expression::In(key(name)?, values)),
            Some((name, "notin")) => Ok(Expression::NotIn(key(name)?, values)),
            _ => Err(SelectorError::NoOperator(term.into())),
        };
    }
    if let Some((name, text)) = term.split_once("!=") {
        return Ok(Expression::NotEqual(key(name)?, value(text)?));
    }
    if let Some((name, text)) = term.split_once("==").or_else(|| term.split_once('=')) {
        return Ok(Expression::Equal(key(name)?, value(text)?));
    }
    match term.strip_prefix('!') {
        Some(name) => Ok(Expression::DoesNotExist(key(name)?)),
        None => Ok(Expression::Exists(key(term)?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_parses_to_its_terms() {
        let parsed = parse(" a == b,c!=d, e in (x, y),f notin(z),g,!h.io/i,j=").unwrap();
        assert_eq!(parsed.to_string(), "a=b,c!=d,e in (x,y),f notin (z),g,!h.io/i,j=");
    }

    #[test]
    fn malformed_text_is_an_error() {
        for text in ["a,", "a in (b", "a on (b)", "a=b=c", "a>1", "=b", "!", "a b"] {
            assert!(parse(text).unwrap_err().to_string().starts_with("in the selector, "), "{text}");
        }
    }
}
