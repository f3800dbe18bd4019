// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

library Slots {
    bytes32 internal constant IMPLEMENTATION = bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1);
    bytes32 internal constant ADMIN = bytes32(uint256(keccak256("eip1967.proxy.admin")) - 1);
    bytes32 internal constant BEACON = bytes32(uint256(keccak256("eip1967.proxy.beacon")) - 1);
    bytes32 internal constant PROXIABLE = keccak256("PROXIABLE");

    function get(bytes32 slot) internal view returns (address value) {
        assembly {
            value := sload(slot)
        }
    }

    function set(bytes32 slot, address value) internal {
        assembly {
            sstore(slot, value)
        }
    }
}

abstract contract Proxy {
    fallback() external payable {
        address to = target();
        assembly {
            calldatacopy(0, 0, calldatasize())
            let ok := delegatecall(gas(), to, 0, calldatasize(), 0, 0)
            returndatacopy(0, 0, returndatasize())
            if iszero(ok) { revert(0, returndatasize()) }
            return(0, returndatasize())
        }
    }

    function target() internal view virtual returns (address);
}

contract Proxy1967 is Proxy {
    event Upgraded(address indexed implementation);

    constructor(address implementation) {
        Slots.set(Slots.IMPLEMENTATION, implementation);
        Slots.set(Slots.ADMIN, msg.sender);
    }

    function upgradeTo(address next) external {
        require(msg.sender == Slots.get(Slots.ADMIN), "not the admin");
        Slots.set(Slots.IMPLEMENTATION, next);
        emit Upgraded(next);
    }

    function target() internal view override returns (address) {
        return Slots.get(Slots.IMPLEMENTATION);
    }
}

contract Beacon {
    address public owner = msg.sender;
    address public implementation;

    event Upgraded(address indexed implementation);

    constructor(address implementation_) {
        implementation = implementation_;
    }

    function upgradeTo(address next) external {
        require(msg.sender == owner, "not the owner");
        implementation = next;
        emit Upgraded(next);
    }
}

/// The beacon is in storage, so a fake Stock Token can have the genuine codehash.
contract BeaconProxy is Proxy {
    constructor(address beacon) {
        Slots.set(Slots.BEACON, beacon);
    }

    function target() internal view override returns (address) {
        return Beacon(Slots.get(Slots.BEACON)).implementation();
    }
}

/// Under EIP-1822 the upgrade function belongs to the implementation.
contract Proxy1822 is Proxy {
    constructor(address implementation) {
        Slots.set(Slots.PROXIABLE, implementation);
    }

    function target() internal view override returns (address) {
        return Slots.get(Slots.PROXIABLE);
    }
}

/// Keeps its implementation in a slot that no standard names.
contract OwnSlotProxy is Proxy {
    bytes32 private constant SLOT = keccak256("somewhere else");
    address private immutable admin = msg.sender;

    constructor(address implementation) {
        Slots.set(SLOT, implementation);
    }

    function upgradeTo(address next) external {
        require(msg.sender == admin, "not the admin");
        Slots.set(SLOT, next);
    }

    function target() internal view override returns (address) {
        return Slots.get(SLOT);
    }
}
