"""Stateful oscilloscopes on loopback, one for each dialect, that refuse what the dialect lacks.

They keep the traps of the real ones: arming takes a while, during which the state is still that of
the last shot and an edge is lost, and the last record can be fetched at any time.
"""

# ruff: noqa: RUF012 - the tables of the classes are never changed

import contextlib
import re
import socket
import struct
import threading

import numpy as np

from ibexlab.chip.memory_map import Chip

_COMMAND_ERROR = 0x20
_NUMBER = r"-?[\d.]+"


def block(content):
    return b"#9%09d" % len(content) + content


class Instrument:
    IDENTITY = ""
    SETTINGS = {}
    """For each header that only stores a value: the values that it takes, and its first."""
    NEEDED = {}
    """Without these it does not trigger on the chip's pin."""
    SPELLED = {}
    """How it writes a value in an answer, if not as it was given."""

    def __init__(self):
        self.values = {header: first for header, (_, first) in self.SETTINGS.items()}
        self.per_cycle, self.length, self.before_trigger = 1, 1200, 12
        self.volts_per_step, self.middle_volts = 0.004, 0.2  # of 8 bits
        self.distort = lambda volts: volts
        self.misses = lambda edge: False
        self.edges = self.missed = self.connections = 0
        self.refused = []
        self.ignored = set()
        """Headers whose commands have no effect, and report no error."""
        self.shots_averaged = 1
        self.hang_up_at = None
        """A query, at which the connection is dropped once."""
        self.state, self._delay, self._errors = "stopped", 0, 0
        self._rng = np.random.default_rng(1)
        self._record = self._rng.uniform(0, 0.3, self.length)
        self._lock = threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.resource = f"TCPIP::127.0.0.1::{self._listener.getsockname()[1]}::SOCKET"
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def edge(self, volts):
        with self._lock:
            wired = all(self.values[header] == value for header, value in self.NEEDED.items())
            if self.state != "waiting" or not wired:
                return
            self.edges += 1
            if self.misses(self.edges):
                self.missed += 1
                return
            signal = np.pad(volts.repeat(self.per_cycle), self.length)
            signal = self.distort(signal[self.length - self.before_trigger :][: self.length])
            self._record = signal + self._rng.normal(0, 0.002, self.length)
            self.state, self._delay = "acquiring", 1

    @property
    def interval(self):
        return 1 / (Chip.NOMINAL_HZ * self.per_cycle)

    def single(self):
        self.state, self._delay = "arming", 1

    def poll(self):
        """Time passes by questions, so that no test depends on the speed of its computer."""
        if self._delay:
            self._delay -= 1
        elif later := {"arming": "waiting", "acquiring": "stopped"}.get(self.state):
            self.state = later
            self.entered(later)
        return self.state

    def entered(self, state):
        pass

    def identity(self):
        return self.IDENTITY

    def codes(self, dtype):
        """The record, and the volts of one code. The middle code is `middle_volts`."""
        limits = np.iinfo(dtype)
        step = self.volts_per_step / (1 << limits.bits - 8)
        codes = (
            np.rint((self._record - self.middle_volts) / step) + (limits.max + limits.min + 1) / 2
        )
        return codes.clip(limits.min, limits.max).astype(dtype), step

    def special(self, line):
        """The answer, None for a command, or NotImplemented."""
        raise NotImplementedError

    def respond(self, line):
        """What it sends back, which is nothing for a command."""
        with self._lock:
            answer = self._execute(line)
        if answer is None:
            return b""
        return (answer if isinstance(answer, bytes) else str(answer).encode()) + b"\n"

    def _execute(self, line):
        header, _, value = line.partition(" ")
        if line == "*IDN?":
            return self.identity()
        if line in ("*ESR?", "*CLS"):
            errors, self._errors = self._errors, 0
            return errors if line == "*ESR?" else None
        if (answer := self.special(line)) is not NotImplemented:
            return answer
        if line.endswith("?") and line[:-1] in self.values:
            return self.SPELLED.get(self.values[line[:-1]], self.values[line[:-1]])
        if header in self.values and re.fullmatch(self.SETTINGS[header][0], value):
            if header not in self.ignored:
                self.values[header] = value
            return None
        self.refused.append(line)
        self._errors |= _COMMAND_ERROR
        return None

    def _serve(self):
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                self.connections += 1
                with contextlib.suppress(OSError), connection:
                    self._converse(connection)

    def _converse(self, connection):
        with connection.makefile("rb") as lines:
            for line in (raw.decode().strip() for raw in lines):
                if line == self.hang_up_at:
                    self.hang_up_at = None
                    connection.setsockopt(
                        socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                    )
                    return
                if answer := self.respond(line):
                    connection.sendall(answer)
                else:  # or the client holds back its next line for 40 ms
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)


_CHANNEL_1 = {
    ":CHAN1:DISP": ("ON|OFF", "OFF"),
    ":CHAN1:OFFS": (_NUMBER, "0.2"),
    ":CHAN1:COUP": ("AC|DC", "AC"),
    ":CHAN1:BWL": ("ON|OFF", "OFF"),
    ":TIM:SCAL": (_NUMBER, "0.000001"),
    ":TIM:MODE": ("MAIN|ROLL", "ROLL"),
    ":TRIG:COUP": ("DC|AC", "AC"),
    ":ACQ:TYPE": ("NORM|AVER", "AVER"),
    ":TRIG:MODE": ("EDGE|PULS", "PULS"),
    ":WAV:SOUR": ("CHAN[1-4]", "CHAN3"),
    ":WAV:FORM": ("BYTE|WORD", "ASC"),
}
_CHANNEL_1_NEEDED = {":ACQ:TYPE": "NORM", ":TRIG:MODE": "EDGE", ":WAV:SOUR": "CHAN1"}


class Rigol(Instrument):
    IDENTITY = "RIGOL TECHNOLOGIES,DHO804,FAKE,1"
    SETTINGS = _CHANNEL_1 | {
        ":TIM:OFFS": (_NUMBER, "0"),
        ":TRIG:EDGE:SOUR": ("CHAN[1-4]|EXT", "CHAN1"),
        ":TRIG:EDGE:LEV": (_NUMBER, "0"),
        ":TRIG:EDGE:SLOPE": ("POS|NEG", "NEG"),
        ":WAV:MODE": ("NORM|RAW", "NORM"),
        ":WAV:STAR": (r"[1-9]\d*", "1"),
        ":WAV:STOP": (r"[1-9]\d*", "100"),
    }
    NEEDED = _CHANNEL_1_NEEDED | {
        ":TRIG:EDGE:SOUR": "CHAN2",
        ":TRIG:EDGE:LEV": "1.65",
        ":TRIG:EDGE:SLOPE": "POS",
        ":WAV:MODE": "RAW",
    }
    SPELLED = {"ON": "1", "OFF": "0", "1.65": "1.640000e+00"}
    depth_is_automatic = False
    _points = 100
    """What the preamble says. On a DHO, the last page's until the mode is changed."""

    def special(self, line):
        dtype = "<u2" if self.values[":WAV:FORM"] == "WORD" else "u1"
        is_dho, sent = "DHO" in self.IDENTITY, dtype
        if not is_dho:  # it has 8 bits, also in a word
            dtype, self._points = "u1", self.length
        match line:
            case ":WAV:MODE RAW" if self.values[":WAV:MODE"] == "NORM":
                self._points = self.length
                return NotImplemented
            case ":SING":
                return self.single()
            case ":STOP":
                self.state = "stopped"
                return None
            case ":TRIG:STAT?":
                return {"waiting": "WAIT", "acquiring": "TD"}.get(self.poll(), "STOP")
            case ":CHAN1:SCAL?":
                return 32 * self.volts_per_step
            case ":ACQ:MDEP?":
                return "AUTO" if self.depth_is_automatic else f"{self.length:.6E}"
            case ":WAV:PRE?":
                step, middle = self.codes(dtype)[1], np.iinfo(dtype).max // 2 + 1
                times = f"{self.interval},{-self.before_trigger * self.interval},0"
                counts = f"{self._points},{self.shots_averaged}"
                return f"0,2,{counts},{times},{step},{-self.middle_volts / step},{middle}"
            case ":WAV:DATA?":
                start, stop = int(self.values[":WAV:STAR"]), int(self.values[":WAV:STOP"])
                page = self.codes(dtype)[0][start - 1 : stop][:250_000]
                self._points = len(page)
                return block(page.astype(sent).tobytes())
        return NotImplemented


class Keysight(Instrument):
    IDENTITY = "KEYSIGHT TECHNOLOGIES,DSO-X 3024T,FAKE,1"
    SETTINGS = _CHANNEL_1 | {
        ":TIM:POS": (_NUMBER, "0"),
        ":ACQ:MODE": ("RTIM|SEGM", "SEGM"),
        ":TRIG:REJ": ("OFF|HFR", "HFR"),
        ":TRIG:SWE": ("AUTO|NORM", "AUTO"),
        ":TRIG:SOURCE": ("CHAN[1-4]|EXT", "CHAN1"),
        ":TRIG:LEV": (_NUMBER, "0"),
        ":TRIG:SLOPE": ("POS|NEG", "NEG"),
        ":WAV:POIN:MODE": ("NORM|RAW", "NORM"),
        ":WAV:POIN": (r"\d+|MAX", "100"),
        ":WAV:UNSIGNED": ("0|1", "0"),
        ":WAV:BYTEORDER": ("LSBFIRST|MSBFIRST", "MSBFIRST"),
    }
    NEEDED = _CHANNEL_1_NEEDED | {
        ":TRIG:SWE": "NORM",
        ":TRIG:SOURCE": "CHAN2",
        ":TRIG:LEV": "1.65",
        ":TRIG:SLOPE": "POS",
        ":WAV:POIN:MODE": "RAW",
        ":WAV:UNSIGNED": "1",
        ":WAV:BYTEORDER": "LSBFIRST",
    }
    SPELLED = {"ON": "1", "LSBFIRST": "LSBF", "1.65": "+1.65000E+00"}
    _arm_event = 1  # left by an earlier user

    def entered(self, state):
        self._arm_event |= state == "waiting"

    def special(self, line):
        dtype = "<u2" if self.values[":WAV:FORM"] == "WORD" else "u1"
        match line:
            case ":SING":
                return self.single()
            case ":STOP":
                self.state = "stopped"
                return None
            case ":AER?":
                self.poll()
                event, self._arm_event = self._arm_event, 0
                return f"+{event}"
            case ":OPER:COND?":
                return 0x20 | 8 * (self.poll() != "stopped")
            case ":CHAN1:SCAL?":
                return 32 * self.volts_per_step
            case ":WAV:PRE?":
                step, middle = self.codes(dtype)[1], np.iinfo(dtype).max // 2 + 1
                times = f"{self.interval},{(5 - self.before_trigger) * self.interval},5"
                counts = f"+{self.length},+{self.shots_averaged}"
                return f"+0,+0,{counts},{times},{step},{self.middle_volts},{middle}"
            case ":WAV:DATA?":
                return block(self.codes(dtype)[0].tobytes())
        return NotImplemented


class Tektronix(Instrument):
    IDENTITY = "TEKTRONIX,MSO44,FAKE,1"
    SETTINGS = {
        "HEADER": ("0|1", "1"),
        "SELECT:CH1": ("ON|OFF", "OFF"),
        "ACQUIRE:MODE": ("SAMPLE|AVERAGE", "AVERAGE"),
        "ACQUIRE:STOPAFTER": ("SEQUENCE|RUNSTOP", "RUNSTOP"),
        "TRIG:A:MODE": ("AUTO|NORMAL", "AUTO"),
        "TRIG:A:TYP": ("EDGE|PULS", "PULS"),
        "TRIG:A:EDGE:SOU": ("CH[1-4]|AUX", "CH1"),
        "TRIG:A:EDGE:SLO": ("RIS|FALL", "FALL"),
        "TRIG:A:LEV:CH2": (_NUMBER, "0"),
        "TRIG:AUXLEVEL": (_NUMBER, "0"),
        "TRIG:A:EDGE:COUP": ("DC|HFREJ", "HFREJ"),
        "TRIG:B:STATE": ("ON|OFF", "ON"),
        "ACQUIRE:FASTACQ:STATE": ("ON|OFF", "ON"),
        "ACQUIRE:SEQUENCE:NUMSEQUENCE": (r"\d+", "5"),
        "HORIZONTAL:FASTFRAME:STATE": ("ON|OFF", "ON"),
        "DATA:RESAMPLE": (r"\d+", "2"),
        "DATA:RESOLUTION": ("FULL|REDUCED", "REDUCED"),
        "DATA:SOURCE": ("CH[1-4]", "CH3"),
        "DATA:ENCDG": ("S?RIBINARY", "RIBINARY"),
        "DATA:START": (r"\d+", "9"),
        "DATA:STOP": (r"\d+", "100"),
        "WFMOUTPRE:BYT_N": ("1|2", "2"),
        "CH1:OFFSET": (_NUMBER, "0.2"),
        "CH1:POSITION": (_NUMBER, "0"),
        "CH1:COUPLING": ("AC|DC", "AC"),
        "CH1:BANDWIDTH": (_NUMBER, "200000000"),
        "HORIZONTAL:SCALE": (_NUMBER, "0.000001"),
        "HORIZONTAL:POSITION": (_NUMBER, "10"),
    }
    NEEDED = {
        "HEADER": "0",
        "ACQUIRE:MODE": "SAMPLE",
        "ACQUIRE:STOPAFTER": "SEQUENCE",
        "TRIG:A:TYP": "EDGE",
        "TRIG:A:EDGE:SOU": "CH2",
        "TRIG:A:EDGE:SLO": "RIS",
        "TRIG:A:LEV:CH2": "1.65",
        "DATA:SOURCE": "CH1",
        "DATA:ENCDG": "SRIBINARY",
    }
    SPELLED = {"ON": "1", "OFF": "0", "RIS": "RISE", "AUX": "AUXILIARY", "SAMPLE": "SAM"}

    def become_older_model(self, model):
        """Such as an MDO3000, which has another command for the level, and fewer modes."""
        self.IDENTITY = f"TEKTRONIX,{model},FAKE,1"
        self.SETTINGS = self.SETTINGS | {"TRIG:A:LEV:AUX": (_NUMBER, "0")}
        self.values["TRIG:A:LEV:AUX"] = self.values.pop("TRIG:AUXLEVEL")
        del self.values["HORIZONTAL:FASTFRAME:STATE"], self.values["DATA:RESAMPLE"]

    def special(self, line):
        dtype = f"<i{self.values['WFMOUTPRE:BYT_N']}"
        match line.removeprefix("WFMOUTPRE:"):
            case "ACQUIRE:STATE 1":
                return self.single()
            case "ACQUIRE:STATE 0":
                self.state = "stopped"
                return None
            case "TRIGGER:STATE?":
                return {"arming": "ARMED", "waiting": "READY"}.get(self.poll(), "SAVE")
            case "ACQ:STATE?":
                return int(self.poll() != "stopped")
            case "CH1:SCALE?":
                return 25 * self.volts_per_step
            case "HORIZONTAL:RECORDLENGTH?":
                return self.length
            case "XINCR?":
                return self.interval
            case "XZERO?":
                return -5 * self.interval
            case "PT_OFF?":
                return self.before_trigger - 5
            case "YMULT?":
                return self.codes(dtype)[1]
            case "YOFF?":
                return 30
            case "YZERO?":
                return self.middle_volts + 30 * self.codes(dtype)[1]
            case "CURVE?":
                start, stop = int(self.values["DATA:START"]), int(self.values["DATA:STOP"])
                return block(self.codes(dtype)[0][start - 1 : stop].tobytes())
        return NotImplemented


class LeCroy(Instrument):
    IDENTITY = "LECROY,WAVERUNNER8254,FAKE,1"
    SETTINGS = {
        "COMM_HEADER": ("OFF|SHORT", "SHORT"),
        "COMM_FORMAT": ("DEF9,(BYTE|WORD),BIN", "DEF9,WORD,BIN"),
        "COMM_ORDER": ("HI|LO", "HI"),
        "WAVEFORM_SETUP": (r"SP,\d+,NP,\d+,FP,\d+,SN,\d+", "SP,4,NP,100,FP,0,SN,0"),
        "TRIG_SELECT": ("EDGE,SR,(C[1-4]|EX)", "EDGE,SR,C1"),
        "C1:TRACE": ("ON|OFF", "OFF"),
        "C1:OFFSET": (_NUMBER, "-0.2"),
        "C1:COUPLING": ("A1M|D50", "D50"),
        "C2:TRIG_LEVEL": (_NUMBER, "0"),
        "C2:TRIG_SLOPE": ("POS|NEG", "NEG"),
        "C2:TRIG_COUPLING": ("DC|HFREJ", "HFREJ"),
        "EX:TRIG_LEVEL": (_NUMBER, "0"),
        "EX:TRIG_SLOPE": ("POS|NEG", "NEG"),
        "BANDWIDTH_LIMIT": (".*", "C1,OFF"),
        "TIME_DIV": (_NUMBER, "0.000001"),
        "TRIG_DELAY": (_NUMBER, "0"),
        "MEMORY_SIZE": (_NUMBER, "1000"),
    }
    NEEDED = {
        "COMM_HEADER": "OFF",
        "COMM_ORDER": "LO",
        "TRIG_SELECT": "EDGE,SR,C2",
        "C2:TRIG_LEVEL": "1.65",
        "C2:TRIG_SLOPE": "POS",
    }
    SPELLED = {"EDGE,SR,C2": "EDGE,SR,C2,HT,OFF", "1.65": "1.65E+0 V"}
    _events = 0x2001  # left by an earlier user

    def identity(self):
        return self.IDENTITY if self.values["COMM_HEADER"] == "OFF" else f"*IDN {self.IDENTITY}"

    def entered(self, state):
        self._events |= 0x2000 if state == "waiting" else 0x0001

    def special(self, line):
        dtype = "<i2" if "WORD" in self.values["COMM_FORMAT"] else "i1"
        match line:
            case "TRIG_MODE SINGLE":
                return self.single()
            case "TRIG_MODE STOP":
                self.state = "stopped"
                return None
            case "INR?":
                self.poll()
                events, self._events = self._events, 0
                return events
            case "C1:VOLT_DIV?":
                return 32 * self.volts_per_step
            case "C1:WF? DESC":
                content = bytearray(b"WAVEDESC".ljust(346, b"\0"))
                struct.pack_into("<i", content, 116, self.length)
                sparsing = int(self.values["WAVEFORM_SETUP"].split(",")[1]) or 1
                struct.pack_into("<i4xii", content, 136, sparsing, 1, self.shots_averaged)
                struct.pack_into("<ff", content, 156, self.codes(dtype)[1], -self.middle_volts)
                start = -self.before_trigger * self.interval
                struct.pack_into("<fd", content, 176, self.interval, start)
                return b"DESC," + block(content)
            case "C1:WF? DAT1":
                return b"DAT1," + block(self.codes(dtype)[0].tobytes())
        return NotImplemented


DIALECTS = {"rigol": Rigol, "keysight": Keysight, "tektronix": Tektronix, "lecroy": LeCroy}
