// SPDX-License-Identifier: GPL-2.0-or-later
//! words SECONDS: keeps the collections, iterators and formatting of Rust's library busy in a thread.
use std::collections::{BTreeMap, HashSet};
use std::time::Instant;

fn tally(seed: usize) -> usize {
    let mut words: Vec<String> = (0..2000)
        .map(|i| format!("{:x}", (seed + i).wrapping_mul(2654435761) % 5000))
        .collect();
    let mut places: BTreeMap<&str, Vec<usize>> = BTreeMap::new();

    words.sort_by_key(|word| word.to_uppercase());
    for (i, word) in words.iter().enumerate() {
        places.entry(word).or_default().push(i);
    }
    let letters: HashSet<char> = places.keys().flat_map(|word| word.chars()).collect();
    places.len() + letters.len()
}

fn main() {
    let seconds: f64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let worker = std::thread::spawn(move || {
        let (start, mut total) = (Instant::now(), 0);

        while start.elapsed().as_secs_f64() < seconds {
            total += tally(total);
        }
        total
    });
    assert!(worker.join().unwrap() > 0);
}
