-- A history as schema 1 wrote it. Never regenerate this file: add one for each new schema.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE pending_cells (key TEXT PRIMARY KEY, details TEXT NOT NULL);
CREATE TABLE runs (
            id INTEGER PRIMARY KEY,
            time TEXT NOT NULL,
            experiment TEXT NOT NULL,
            setting TEXT NOT NULL,
            image_hash TEXT NOT NULL,
            comparable INTEGER NOT NULL,
            details TEXT NOT NULL
        );
INSERT INTO "runs" VALUES(1,'2026-12-25T10:34:44+00:00','/home/user/experiments/aes','c382ba15dc14273be53cae1692b9883a2c978dfe53fc3b806a3aa7af0974f20f','a0f4b7d7c7516f9d3d354dd05ef4b6ee3f9e808a6a632482c817826fbb13b98e',1,'{"status": "ok", "exit_code": 0, "log": "", "output": "69c4e0d86a7b0430d8cdb78070b4c55a", "fields": {"result": "69c4e0d86a7b0430d8cdb78070b4c55a"}, "cycles": 1486, "ns": 29720.0, "not_measured": null, "windows": [{"name": "key_schedule", "cycles": 395}, {"name": "cipher", "cycles": 1091}], "window_count": 2, "match": true, "expected": "69c4e0d86a7b0430d8cdb78070b4c55a", "first_difference": null, "error": null, "warnings": [], "stack_bytes": 192, "misaligned": 0, "change": null, "runs": 1, "run_seed": "0e7494f907a55052", "provenance": {"experiment": "aes", "parameters": {"KEYSIZE": "128", "MODE": "block", "DIRECTION": "encrypt", "IMPL": "opt2", "CBC": "optimised", "FACE0": "1", "FACE1": "1", "FACE2": "1"}, "source_hash": "bdfd7247e18b0c2e10ecd92449ee20ccfa5f6fe7480a1b243c15c84ed710b064", "image_hash": "a0f4b7d7c7516f9d3d354dd05ef4b6ee3f9e808a6a632482c817826fbb13b98e", "compiler": "riscv64-unknown-elf-gcc (12.2.0-14+deb12u1+11+b2) 12.2.0", "c_library": "picolibc 1.8", "flags": ["-march=rv32imc_zicsr_zifencei", "-mabi=ilp32", "-O3", "-g", "-Wall", "-ffunction-sections", "-fdata-sections", "-falign-functions=4", "-DKEYSIZE=128", "-DMODE=block", "-DMODE_BLOCK=1", "-DIMPL=opt2", "-DIMPL_OPT2=1", "-DCBC=optimised", "-DCBC_OPTIMISED=1", "-DFACE0=1", "-DFACE1=1", "-DFACE2=1", "-fno-schedule-insns"], "core": "ibex", "design_hash": "7e8c025bafd50dd1", "target": "sim", "simulated": true, "clock_hz": 50000000, "seed": 0, "version": "0.1.0"}, "inputs": {"key": "000102030405060708090a0b0c0d0e0f", "iv": "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff", "data": "00112233445566778899aabbccddeeff"}, "code_bytes": 4688, "data_bytes": 4352}');
CREATE INDEX runs_by_setting ON runs (experiment, setting);
COMMIT;
