"""Every address, register field and code of the chip, written once.

`ibexlab.chip.views` turns this module into SystemVerilog, C, assembly and linker constants:
the member `Target.CODE` is `TargetCode` in the RTL and `PROACT_TARGET_CODE` in the others.
"""

from enum import IntEnum, IntFlag


class Chip(IntEnum):
    MAGIC = 0x4C58_4249  # "IBXL" in memory order
    PROTOCOL = 1
    NOMINAL_HZ = 50_000_000
    WINDOWS = 16  # kept apart; later ones only add to the sum
    SHORT_WINDOW = 3  # cycles: up to this many, a window counts as nearly empty
    PAGE_BYTES = 256  # the unit in which data memory is restored between runs
    PACKET_BYTES = 8192  # the most that one request or one response holds
    BUFFER_BYTES = 1024  # each of PROACT_IN, PROACT_OUT and the log
    CONTROLLER_BYTES = 32768
    COPROCESSOR_BYTES = 512  # the addresses of each


class Target(IntEnum):
    """What a program sees."""

    CODE = 0x0010_0000
    ENTRY = 0x0010_0080  # Ibex starts here, and traps to CODE
    DATA = 0x0800_0000
    RUNTIME = 0x0800_F3E0  # see Runtime
    IN = 0x0800_F400
    OUT = 0x0800_F800
    LOG = 0x0800_FC00
    HIGH_DATA = 0x0801_0000  # where a larger data memory goes on
    # Within a 12-bit offset below address zero, so an access relative to x0 needs no register,
    # while a null pointer still faults.
    PORTS = 0xFFFF_F800
    ASCON = 0xFFFF_FA00  # see Ascon
    COPROCESSOR = 0xFFFF_FC00  # an experiment's own


class Port(IntEnum):
    """Offsets from Target.PORTS."""

    TRIGGER_ON = 0x00
    TRIGGER_OFF = 0x04
    RANDOM = 0x08
    EXIT = 0x0C  # the value is the exit code
    TRAP = 0x10  # the value is mcause


class Ascon(IntEnum):
    """Offsets from Target.ASCON: the registers of the Ascon core."""

    MODE = 0x00  # write: AsconMode, which begins a message
    START = 0x04
    AD = 0x08
    END_AD = 0x0C
    TEXT = 0x10  # a load gives what the last store became
    END_TEXT = 0x14
    BUSY = 0x18
    KEY = 0x20  # four words, as are the next two
    NONCE = 0x30
    TAG = 0x40


class AsconMode(IntFlag):
    AEAD128 = 1 << 0  # of SP 800-232, and not Ascon-128 v1.2
    DECRYPT = 1 << 1


class Runtime(IntEnum):
    """Offsets from Target.RUNTIME: words that the host and the run-time library share."""

    INPUT_LENGTH = 0x00
    OUTPUT_LENGTH = 0x04
    LOG_LENGTH = 0x08  # counts on when the buffer is full
    HEAP_REFUSED = 0x0C  # the size of the last request that the heap could not meet
    FAULT_PC = 0x10
    FAULT_VALUE = 0x14
    FAULT_SP = 0x18
    FAULT_RA = 0x1C
    BYTES = 0x20


class Controller(IntEnum):
    """What the controller's firmware sees. The top byte selects the device."""

    MEMORY = 0x0000_0000
    CODE = 0x0100_0000
    DATA = 0x0200_0000
    IMAGE = 0x0300_0000  # what data memory holds at the start of each run
    REQUEST = 0x0400_0000
    RESPONSE = 0x0500_0000
    IDENTITY = 0x0600_0000
    RECORD = 0x0700_0000
    REGISTERS = 0x0800_0000


class Register(IntEnum):
    """Offsets from Controller.REGISTERS."""

    EVENTS = 0x00  # read: Event
    WAKE_ON = 0x04  # write: the events that end a WFI
    ACTION = 0x08  # write: Action
    REQUEST_LENGTH = 0x0C
    RESPONSE_LENGTH = 0x10  # writing it answers the request
    CRC = 0x14  # the state of CRC-32
    CRC_DATA = 0x18  # write: feeds a word or a byte
    UART_DATA = 0x1C  # reading takes a byte, writing sends one
    SEED_LOW = 0x20
    SEED_HIGH = 0x24
    LIMIT_LOW = 0x28
    LIMIT_HIGH = 0x2C
    OPTIONS = 0x30  # Option, and in the low byte the window that drives the pin (0: all)
    UART_DIVISOR = 0x34  # write: clocks a bit


class Event(IntFlag):
    REQUEST = 1 << 0
    STOP = 1 << 1
    IDLE = 1 << 2  # the target is neither running nor being restored
    RECEIVED = 1 << 3  # the UART holds a byte
    SENT = 1 << 4  # the UART is not sending


class Action(IntFlag):
    RESTORE = 1 << 0
    START = 1 << 1
    HALT = 1 << 2


class Option(IntFlag):
    ZERO_RANDOM = 1 << 8
    HIGH_STACK = 1 << 9  # the stack must stay above Target.HIGH_DATA


class Record(IntEnum):
    """Offsets from Controller.RECORD: what the hardware noted about the last run."""

    ENDING = 0x00  # Ending, and Flag
    VALUE = 0x04  # the exit code or mcause
    PC = 0x08
    LOWEST_SP = 0x0C
    MISALIGNED = 0x10
    MISALIGNED_PC = 0x14
    ELAPSED_LOW = 0x18
    ELAPSED_HIGH = 0x1C
    SUM_LOW = 0x20
    SUM_HIGH = 0x24
    SHORT_WINDOW_PC = 0x28  # of the trigger that closed the first nearly empty window, or 0
    WINDOW_COUNT = 0x2C
    WINDOWS = 0x80  # two words a window


class Ending(IntEnum):
    EXIT = 0
    TRAP = 1
    LIMIT = 2
    HALTED = 3


class Flag(IntFlag):
    WINDOW_OPEN = 1 << 8
    DISTURBED = 1 << 9  # the controller's clock ran inside a window


class Host(IntEnum):
    """Offsets on the AXI4-Lite port."""

    IDENTITY = 0x0000
    STATUS = 0x0100  # read: Status
    REQUEST_LENGTH = 0x0104  # writing it rings the controller
    RESPONSE_LENGTH = 0x0108
    STOP = 0x010C  # write: end the request that is being served
    REQUEST = 0x4000
    RESPONSE = 0x8000
    BYTES = 0x1_0000


class Status(IntFlag):
    BUSY = 1 << 0
    BAD_ACCESS = 1 << 1  # since the last request; the port itself always answers OKAY


class IdentityWord(IntEnum):
    """Offsets in the identity block."""

    MAGIC = 0x00
    PROTOCOL = 0x04
    EXTENSIONS = 0x08
    CLOCK_HZ = 0x0C
    CODE_BYTES = 0x10
    DATA_BYTES = 0x14
    HASH = 0x18  # two words
    SIMULATED = 0x20  # 1 in Verilator, so that no link can pass it off as a board
    BYTES = 0x40


class Command(IntEnum):
    """A request is a list of these, each followed by its arguments. See docs/chip.md."""

    WRITE = 1
    READ = 2
    READ_COUNTED = 3
    CLEAR = 4
    CHECKSUM = 5
    RESTORE = 6
    RUN = 7


class Reply(IntEnum):
    """The first word of a response."""

    OK = 0
    STOPPED = 1
    BAD_COMMAND = 2
    BAD_RANGE = 3
    TOO_LONG = 4
    NOT_LOADED = 5  # the chip was reset, or was given another program through its other door


class Wire(IntEnum):
    """The serial line."""

    INITIAL_BAUD = 115_200
    BODY_BYTES = 2048  # the most that one frame carries
    END = 0xC0
    ESCAPE = 0xDB
    ESCAPED_END = 0xDC
    ESCAPED_ESCAPE = 0xDD


class Frame(IntEnum):
    """Kinds of frame on the serial line. See docs/chip.md."""

    HELLO = 1
    SET_RATE = 2
    PUT = 3
    GO = 4
    GET = 5
    STOP = 6
    # From the chip
    IDENTITY = 0x81
    STORED = 0x82
    DATA = 0x83
    BUSY = 0x84
    AGAIN = 0x85
    STRANGER = 0x86


class Observation(IntEnum):
    """The simulator's observers. See hw/sim/observers.h."""

    NONE = 0
    PROFILE = 1
    FINGERPRINT = 2
    PATH = 3
    PROBE = 4
    ADDRESSES = 5


GROUPS: tuple[type[IntEnum] | type[IntFlag], ...] = (
    Chip,
    Target,
    Port,
    Ascon,
    AsconMode,
    Runtime,
    Controller,
    Register,
    Event,
    Action,
    Option,
    Record,
    Ending,
    Flag,
    Host,
    Status,
    IdentityWord,
    Command,
    Reply,
    Wire,
    Frame,
    Observation,
)
