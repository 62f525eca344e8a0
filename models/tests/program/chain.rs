//! `chain-N` in sizes that are not compiled.

use crate::launch::{Folder, assert_near, numbers};

#[test]
fn any_size_up_to_a_thousand_is_known() {
    let folder = Folder::new();
    for links in [1, 7, 1000] {
        let series = &folder
            .json(&format!("run chain-{links} --until 0.01 --every 0.01 --track theta_dot[0]"))["series"];
        assert_near(&numbers(&series["theta_dot[0]"]), &[0.0, -0.0981], 1e-3);
    }
    folder.fails(2, "run chain-1001", &["1000"]);
    folder.fails(2, "run chain-7 --set m[3]=0", &["m[3] > 0"]);
    folder.fails(2, "run chain-7 --method taylor", &["dop853"]);
}
