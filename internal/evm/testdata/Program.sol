// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// Interprets its calldata, three bytes a step, as things that a contract can do to state.
/// Whatever it sees goes into a digest, which it logs and returns.
contract Program {
    mapping(uint256 => uint256) private values;

    receive() external payable {}

    fallback(bytes calldata steps) external payable returns (bytes memory) {
        bytes32 digest;
        for (uint256 i; i + 3 <= steps.length; i += 3) {
            (uint8 op, uint8 a, uint8 b) = (uint8(steps[i]) % 16, uint8(steps[i + 1]), uint8(steps[i + 2]));
            bytes memory seen;
            if (op == 15) {
                // The next few steps run in a call of their own, which may fail alone.
                uint256 end = i + 3 + 3 * uint256(a % 5);
                if (end > steps.length) end = steps.length;
                (, seen) = address(this).call{gas: 30_000 * uint256(b)}(steps[i + 3:end]);
                i = end - 3;
            } else {
                seen = step(op, a, b);
            }
            digest = keccak256(abi.encode(digest, seen, gasleft()));
        }
        emit Saw(digest);
        return abi.encode(digest);
    }

    event Saw(bytes32 indexed digest);

    function step(uint8 op, uint8 a, uint8 b) private returns (bytes memory seen) {
        address other = [address(this), tx.origin, block.coinbase, address(0xdead00), address(0xdead01), address(4)][a % 6];
        uint256 word;
        if (op <= 2) values[a % 4] = b % 3;
        if (op == 3) word = values[values[a % 4] + 1];
        if (op == 4) assembly { tstore(mod(a, 2), b) }
        if (op == 5) assembly { word := tload(mod(a, 2)) }
        if (op == 6) seen = abi.encode(other.balance, other.codehash, other.code.length);
        if (op == 7 && address(this).balance > b) (, seen) = other.call{value: b}("");
        if (op == 8) emit Saw(bytes32(uint256(b)));
        if (op == 9 && b % 2 == 0) revert("refused");
        if (op == 10) seen = abi.encode(block.number, block.timestamp, block.basefee, block.prevrandao, block.gaslimit, block.chainid, tx.gasprice);
        if (op == 11) seen = abi.encode(blockhash(block.number - a % 4));
        if (op == 12) seen = abi.encode(new Child{value: address(this).balance > 0 ? 1 : 0}(b % 2 == 0, other));
        if (op == 13) {
            try new Child{salt: bytes32(uint256(b % 2))}(a % 2 == 0, other) returns (Child child) {
                seen = abi.encode(address(child).codehash);
            } catch {}
        }
        if (op == 14) seen = abi.encode(sha256(abi.encode(b)));
        return abi.encode(seen, word);
    }
}

contract Child {
    uint256 private born;

    constructor(bool vanish, address heir) payable {
        born += block.number;
        if (vanish) selfdestruct(payable(heir));
    }
}

/// Follows a list through storage, where each slot names the next.
contract Chaser {
    fallback() external {
        assembly {
            for { let at := sload(0) } at {} { at := sload(at) }
        }
    }
}
