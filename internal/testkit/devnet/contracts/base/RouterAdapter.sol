// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {Proxy} from "./Proxies.sol";

/// Makes Universal Router 2.1.0, the newest on npm, take the calldata of 2.1.1, which mainnet runs.
/// It is stricter than either: a swap input must be the canonical encoding of the 2.1.1 layout,
/// because an older layout can succeed on mainnet by accident.
contract RouterAdapter is Proxy {
    struct Single {
        PoolKey key;
        bool zeroForOne;
        uint128 amount;
        uint128 limit;
        uint256 minHopPriceX36;
        bytes hookData;
    }

    struct OldSingle {
        PoolKey key;
        bool zeroForOne;
        uint128 amount;
        uint128 limit;
        bytes hookData;
    }

    struct PathKey {
        address currency;
        uint24 fee;
        int24 tickSpacing;
        address hooks;
        bytes hookData;
    }

    struct Multi {
        address currency;
        PathKey[] path;
        uint256[] minHopPriceX36;
        uint128 amount;
        uint128 limit;
    }

    bytes1 private constant COMMAND_MASK = 0x7f;
    bytes1 private constant V3_SWAP_EXACT_IN = 0x00;
    bytes1 private constant V3_SWAP_EXACT_OUT = 0x01;
    bytes1 private constant V4_SWAP = 0x10;
    bytes1 private constant SWAP_EXACT_IN_SINGLE = 0x06;
    bytes1 private constant SWAP_EXACT_IN = 0x07;
    bytes1 private constant SWAP_EXACT_OUT_SINGLE = 0x08;
    bytes1 private constant SWAP_EXACT_OUT = 0x09;

    address private immutable router;

    error TransactionDeadlinePassed();

    constructor(address router_) {
        router = router_;
    }

    function execute(bytes calldata commands, bytes[] memory inputs, uint256 deadline) external payable {
        if (block.timestamp > deadline) revert TransactionDeadlinePassed();
        execute(commands, inputs);
    }

    function execute(bytes calldata commands, bytes[] memory inputs) public payable {
        for (uint256 i; i < commands.length && i < inputs.length; i++) {
            bytes1 command = commands[i] & COMMAND_MASK;
            if (command == V3_SWAP_EXACT_IN || command == V3_SWAP_EXACT_OUT) checkV3(inputs[i]);
            if (command == V4_SWAP) inputs[i] = translateV4(inputs[i]);
        }
        (bool ok, bytes memory reason) =
            router.delegatecall(abi.encodeWithSignature("execute(bytes,bytes[])", commands, inputs));
        assembly {
            if iszero(ok) { revert(add(reason, 32), mload(reason)) }
        }
    }

    function target() internal view override returns (address) {
        return router;
    }

    function checkV3(bytes memory input) private pure {
        (address to, uint256 amount, uint256 limit, bytes memory path, bool payerIsUser, uint256[] memory minHopPrices) =
            abi.decode(input, (address, uint256, uint256, bytes, bool, uint256[]));
        insist(input, abi.encode(to, amount, limit, path, payerIsUser, minHopPrices), minHopPrices.length);
    }

    function translateV4(bytes memory input) private pure returns (bytes memory) {
        (bytes memory actions, bytes[] memory params) = abi.decode(input, (bytes, bytes[]));
        insist(input, abi.encode(actions, params), 0);
        for (uint256 i; i < actions.length && i < params.length; i++) {
            if (actions[i] == SWAP_EXACT_IN_SINGLE || actions[i] == SWAP_EXACT_OUT_SINGLE) {
                Single memory s = abi.decode(params[i], (Single));
                insist(params[i], abi.encode(s), s.minHopPriceX36);
                params[i] = abi.encode(OldSingle(s.key, s.zeroForOne, s.amount, s.limit, s.hookData));
            } else if (actions[i] == SWAP_EXACT_IN || actions[i] == SWAP_EXACT_OUT) {
                Multi memory m = abi.decode(params[i], (Multi));
                insist(params[i], abi.encode(m), m.minHopPriceX36.length);
            }
        }
        return abi.encode(actions, params);
    }

    /// A per-hop price is refused, since 2.1.0 would silently not enforce it as 2.1.1 does.
    function insist(bytes memory given, bytes memory canonical, uint256 hopPrices) private pure {
        require(keccak256(given) == keccak256(canonical), "adapter: not the 2.1.1 layout");
        require(hopPrices == 0, "adapter: minHopPriceX36 cannot be tested locally");
    }
}
