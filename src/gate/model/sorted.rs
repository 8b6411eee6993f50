//! Adding to a long sorted list in place. Sorting it again would read every item's name, and copy the list.

use std::cmp::Ordering;

/// A new item goes after those that it equals.
pub fn insert_sorted<T: Default>(sorted: &mut Vec<T>, mut new: Vec<T>, order: impl Fn(&T, &T) -> Ordering) {
    new.sort_by(&order);
    if sorted.is_empty() {
        new.shrink_to_fit();
        *sorted = new;
        return;
    }
    let mut end = sorted.len();
    sorted.reserve_exact(new.len());
    sorted.resize_with(end + new.len(), T::default);
    for (earlier, item) in new.into_iter().enumerate().rev() {
        let place = sorted[..end].partition_point(|old| order(old, &item).is_le());
        (place..end).rev().for_each(|at| sorted.swap(at, at + earlier + 1));
        (sorted[place + earlier], end) = (item, place);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_what_a_stable_sort_gives() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut all: Vec<(u8, usize)> = (0..random.usize(..20)).map(|place| (random.u8(..8), place)).collect();
            let new = all.split_off(random.usize(..=all.len()));
            all.sort_by_key(|item| item.0);
            let mut expected = [&all[..], &new].concat();
            expected.sort_by_key(|item| item.0);
            insert_sorted(&mut all, new, |a, b| a.0.cmp(&b.0));
            assert_eq!(all, expected);
        }
    }
}
