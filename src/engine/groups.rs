//! Grouping things that can be compared but not hashed or sorted.

/// The groups are in the order of their first members. None is empty.
pub fn groups_by<T: Clone>(items: &[T], belong_together: impl Fn(&T, &T) -> bool) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        match groups
            .iter_mut()
            .find(|group| belong_together(&group[0], item))
        {
            Some(group) => group.push(item.clone()),
            None => groups.push(vec![item.clone()]),
        }
    }
    groups
}
