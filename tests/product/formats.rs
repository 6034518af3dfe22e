//! Intel HEX and S-records, read back by readers that we did not write.

use srec::Record::{S0, S1, S2, S3, S7, S8, S9};

use crate::support::Sandbox;

const LOAD_ADDRESS: u32 = 0x100;

/// Within 16 bits, across the first 64 KiB boundary, and across two more.
const SOURCES: [&str; 3] = [
    r#"#0102 "text $21 ff"#,
    r#"01 \Afff9 [^ "across-the-boundary ]^"#,
    r#";far^ \Bg [^ 02 ]^ \A30005 \*far [^ 03 ]^"#,
];

/// The address and the bytes of each data record.
type Records = Vec<(u32, Vec<u8>)>;

/// Checks that the records of `format` hold the ROM, with no gap and no overlap.
fn check(format: &str, read: fn(&str) -> Records) {
    for source in SOURCES {
        let sandbox = Sandbox::new();
        sandbox.write("in.tal", source).succeed("polyasm build in.tal");
        let mut memory = Vec::new();
        for (address, data) in read(&sandbox.succeed(&format!("polyasm build in.tal --format {format} -o -"))) {
            assert_eq!(address, LOAD_ADDRESS + memory.len() as u32, "{source}");
            memory.extend(data);
        }
        assert!(memory == sandbox.read("in.rom"), "{source}");
    }
}

#[test]
fn intel_hex_reads_back() {
    check("ihex", |text| {
        let mut records: Vec<_> = ihex::Reader::new(text).map(Result::unwrap).collect();
        assert_eq!(records.pop(), Some(ihex::Record::EndOfFile));
        let mut page = 0;
        let mut data = Vec::new();
        for record in records {
            match record {
                ihex::Record::ExtendedLinearAddress(number) => page = u32::from(number) << 16,
                ihex::Record::Data { offset, value } => data.push((page + u32::from(offset), value)),
                other => panic!("unexpected {other:?}"),
            }
        }
        data
    });
}

#[test]
fn s_records_read_back() {
    check("srec", |text| {
        let records: Vec<_> = srec::read_records(text).map(Result::unwrap).collect();
        let [S0(_), data @ .., end] = records.as_slice() else { panic!("there is no header") };
        let read = |record: &srec::Record| match (record, end) {
            (S1(it), S9(_)) => (it.address.0.into(), it.data.clone()),
            (S2(it), S8(_)) => (it.address.0, it.data.clone()),
            (S3(it), S7(_)) => (it.address.0, it.data.clone()),
            _ => panic!("{record:?} does not go with {end:?}"),
        };
        data.iter().map(read).collect()
    });
}
