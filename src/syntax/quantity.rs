//! Kubernetes resource quantities.

use super::text::quoted;

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("{} is not a quantity; write one like 100m or 64Mi", quoted(.0))]
pub struct QuantityError(String);

const SUFFIXES: [(&str, f64); 15] = [
    ("Ki", 1024.0),
    ("Mi", 1_048_576.0),
    ("Gi", 1_073_741_824.0),
    ("Ti", 1_099_511_627_776.0),
    ("Pi", 1_125_899_906_842_624.0),
    ("Ei", 1_152_921_504_606_846_976.0),
    ("n", 1e-9),
    ("u", 1e-6),
    ("m", 1e-3),
    ("k", 1e3),
    ("M", 1e6),
    ("G", 1e9),
    ("T", 1e12),
    ("P", 1e15),
    ("E", 1e18),
];

/// The value of a quantity that is not negative, close enough to compare it with another.
pub fn parse(text: &str) -> Result<f64, QuantityError> {
    let suffixed = SUFFIXES.iter().find_map(|(suffix, scale)| Some((text.strip_suffix(suffix)?, *scale)));
    let (number, scale) = suffixed.unwrap_or((text, 1.0));
    let well_formed = number.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && (suffixed.is_none() || !number.contains(['e', 'E']));
    let value = number.parse::<f64>().ok().filter(|value| well_formed && value.is_finite());
    value.map(|value| value * scale).ok_or_else(|| QuantityError(text.into()))
}
